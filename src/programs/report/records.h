/* timem-report without --compare: every output, of one record or of many. */
#ifndef TIMEM_PROGRAMS_REPORT_RECORDS_H
#define TIMEM_PROGRAMS_REPORT_RECORDS_H

#include "programs/report/report.h"

void report_records(struct report *report);

#endif
