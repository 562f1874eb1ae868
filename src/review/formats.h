/* Formats for the cells of timem-report's tables. */
#ifndef TIMEM_REVIEW_FORMATS_H
#define TIMEM_REVIEW_FORMATS_H

#include "report/table.h"

/* For the metric or the event of this name. */
table_formatter *format_of(const char *figure);

/* A percentage, with one decimal. */
struct quantity format_share(double percent);

#endif
