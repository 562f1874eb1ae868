/* timem's own report. */
#ifndef TIMEM_REPORT_TEXT_H
#define TIMEM_REPORT_TEXT_H

#include "metric/record.h"
#include "report/lines.h"

/* `with_ending` is false under -q, which drops the line that says how a failed command ended. */
void text_report(struct lines *lines, const struct record *record, bool with_ending);

#endif
