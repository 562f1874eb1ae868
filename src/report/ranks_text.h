/* The tables that timem-mpi adds to the text report. */
#ifndef TIMEM_REPORT_RANKS_TEXT_H
#define TIMEM_REPORT_RANKS_TEXT_H

#include "metric/record.h"
#include "report/lines.h"

/* How the figures spread over the ranks, and what each node took. */
void ranks_summary(struct lines *lines, const struct ranks *ranks);

/* -i: every rank. */
void ranks_each(struct lines *lines, const struct record *record);

#endif
