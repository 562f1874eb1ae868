/* Formats for the cells of timem-report's tables. */
#ifndef TIMEM_PROGRAMS_REPORT_FORMATS_H
#define TIMEM_PROGRAMS_REPORT_FORMATS_H

#include "output/view/table.h"

/* For the metric or the event of this name. */
table_formatter *format_of(const char *figure);

/* A percentage, with one decimal. */
struct quantity format_share(double percent);

#endif
