/* The table of --processes. */
#ifndef TIMEM_OUTPUT_TEXT_PROGRAMS_H
#define TIMEM_OUTPUT_TEXT_PROGRAMS_H

#include "output/view/table.h"
#include "record/record.h"

/* The `most` costliest, then a row for the rest and one for what no sample saw. */
void programs_table(struct table *table, const struct record *record, size_t most);

void programs_text(struct lines *lines, const struct record *record);

#endif
