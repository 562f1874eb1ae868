/* What --repeat adds to the text report and to the record's JSON. */
#ifndef TIMEM_REPORT_SERIES_H
#define TIMEM_REPORT_SERIES_H

#include "report/lines.h"
#include "report/record_json.h"

/* Each adds nothing for a single run. */
void series_line(struct lines *lines, const struct series *series);
void series_table(struct lines *lines, const struct record *record);
void series_json(struct json *j, const struct record *record, enum json_layout layout);

#endif
