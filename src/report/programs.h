/* The table of --processes. */
#ifndef TIMEM_REPORT_PROGRAMS_H
#define TIMEM_REPORT_PROGRAMS_H

#include "metric/record.h"
#include "report/table.h"

/* The `most` costliest, then a row for the rest and one for what no sample saw. */
void programs_table(struct table *table, const struct record *record, size_t most);

void programs_text(struct lines *lines, const struct record *record);

#endif
