/* The members that --preload adds to the record. */
#ifndef TIMEM_REPORT_INSIDE_JSON_H
#define TIMEM_REPORT_INSIDE_JSON_H

#include "base/json.h"
#include "metric/record.h"

void inside_json(struct json *j, const struct record *record);

#endif
