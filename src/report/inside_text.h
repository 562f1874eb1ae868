/* What --preload adds to the text report. */
#ifndef TIMEM_REPORT_INSIDE_TEXT_H
#define TIMEM_REPORT_INSIDE_TEXT_H

#include "metric/record.h"
#include "report/lines.h"

/* Lines among the report's own: the heaps, and the balance of the threads. */
void inside_lines(struct lines *lines, const struct record *record);

/* Tables below it: regions, threads, and calls of libraries. */
void inside_tables(struct lines *lines, const struct record *record);

#endif
