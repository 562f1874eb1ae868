/* The record as JSON, as docs/record.md describes it. */
#ifndef TIMEM_RECORD_JSON_WRITE_H
#define TIMEM_RECORD_JSON_WRITE_H

#include "base/json.h"
#include "record/record.h"

enum json_layout {
	JSON_DOCUMENT, /* indented */
	JSON_LINE,     /* one line for a log, without the timeline */
	JSON_PART,     /* one terse line, for some ranks of a job on their way to being merged */
};

/* Opens the record's object and writes its members, so that a caller can add its own. */
struct json record_json_begin(struct buf *out, const struct record *record,
			      enum json_layout layout);

void record_json(struct buf *out, const struct record *record, enum json_layout layout);

#endif
