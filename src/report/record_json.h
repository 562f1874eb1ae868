/* The record as JSON, as docs/record.md describes it. */
#ifndef TIMEM_REPORT_RECORD_JSON_H
#define TIMEM_REPORT_RECORD_JSON_H

#include "base/json.h"
#include "metric/record.h"

enum json_layout {
	JSON_DOCUMENT, /* indented */
	JSON_LINE,     /* one line for a log, without the timeline */
};

/* Opens the record's object and writes its members, so that a caller can add its own. */
struct json record_json_begin(struct buf *out, const struct record *record,
			      enum json_layout layout);

void record_json(struct buf *out, const struct record *record, enum json_layout layout);

#endif
