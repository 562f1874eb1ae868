/* Formats for the cells of timem-report's tables. */
#ifndef TIMEM_PROGRAMS_REPORT_FORMATS_H
#define TIMEM_PROGRAMS_REPORT_FORMATS_H

#include "output/view/table.h"

#define figure_format figure_format

/* A percentage, with one decimal. */
struct quantity format_share(double percent);

#endif
