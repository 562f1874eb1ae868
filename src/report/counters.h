/* The counters' part of each report. */
#ifndef TIMEM_REPORT_COUNTERS_H
#define TIMEM_REPORT_COUNTERS_H

#include "base/json.h"
#include "metric/record.h"
#include "report/lines.h"

void counters_text(struct lines *lines, const struct record *record);
/* The member "counters". */
void counters_json(struct json *j, const struct record *record);

#endif
