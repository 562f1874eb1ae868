/* What --repeat adds to the text report and to the record's JSON. */
#ifndef TIMEM_OUTPUT_TEXT_SERIES_H
#define TIMEM_OUTPUT_TEXT_SERIES_H

#include "output/text/lines.h"
#include "record/json/write.h"

/* Each adds nothing for a single run. */
void series_line(struct lines *lines, const struct series *series);
void series_table(struct lines *lines, const struct record *record);
void series_json(struct json *j, const struct record *record, enum json_layout layout);

#endif
