/* What --preload adds to the text report. */
#ifndef TIMEM_OUTPUT_TEXT_PRELOAD_H
#define TIMEM_OUTPUT_TEXT_PRELOAD_H

#include "output/view/table.h"
#include "record/record.h"

/* Lines among the report's own: the heaps, and the balance of the threads. */
void preload_lines(struct lines *lines, const struct record *record);

/* Tables below it: regions, threads, and calls of libraries. */
void preload_tables(struct lines *lines, const struct record *record);

/* Their rows: about `most` of the costliest. Two spaces before a region's name mark each level. */
void region_table(struct table *table, const struct record *record, size_t most);
void thread_table(struct table *table, const struct record *record, size_t most);
void call_table(struct table *table, const struct preload_data *preload);

#endif
