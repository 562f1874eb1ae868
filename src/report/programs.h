/* The table of --processes. */
#ifndef TIMEM_REPORT_PROGRAMS_H
#define TIMEM_REPORT_PROGRAMS_H

#include "metric/record.h"
#include "report/lines.h"

void programs_text(struct lines *lines, const struct record *record);

#endif
