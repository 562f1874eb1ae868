/* timem-report --compare. */
#ifndef TIMEM_PROGRAMS_REPORT_COMPARE_H
#define TIMEM_PROGRAMS_REPORT_COMPARE_H

#include "programs/report/report.h"

void report_compare(struct report *report);

#endif
