/* The members that --preload adds to the record. */
#ifndef TIMEM_RECORD_JSON_WRITE_PRELOAD_H
#define TIMEM_RECORD_JSON_WRITE_PRELOAD_H

#include "base/json.h"
#include "record/record.h"

void preload_json(struct json *j, const struct record *record);

#endif
