/* The tables that timem-mpi adds to the text report. */
#ifndef TIMEM_OUTPUT_TEXT_RANKS_H
#define TIMEM_OUTPUT_TEXT_RANKS_H

#include "output/text/lines.h"
#include "record/record.h"

/* How the figures spread over the ranks, and what each node took. */
void ranks_summary(struct lines *lines, const struct ranks *ranks);

/* -i: every rank. */
void ranks_each(struct lines *lines, const struct record *record);

#endif
