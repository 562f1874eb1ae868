/* What --preload adds to the text report. */
#ifndef TIMEM_REPORT_INSIDE_TEXT_H
#define TIMEM_REPORT_INSIDE_TEXT_H

#include "metric/record.h"
#include "report/table.h"

/* Lines among the report's own: the heaps, and the balance of the threads. */
void inside_lines(struct lines *lines, const struct record *record);

/* Tables below it: regions, threads, and calls of libraries. */
void inside_tables(struct lines *lines, const struct record *record);

/* Their rows: about `most` of the costliest. Two spaces before a region's name mark each level. */
void inside_region_table(struct table *table, const struct record *record, size_t most);
void inside_thread_table(struct table *table, const struct record *record, size_t most);
void inside_call_table(struct table *table, const struct inside *inside);

#endif
