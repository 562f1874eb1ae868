/* Records as a trace in Chrome's JSON format, which Perfetto opens. */
#ifndef TIMEM_OUTPUT_TRACE_TRACE_H
#define TIMEM_OUTPUT_TRACE_TRACE_H

#include "base/json.h"
#include "output/view/lanes.h"
#include "record/record.h"

/* One record in full, with times from its start. */
void trace_of_record(struct buf *out, const struct record *record);

struct trace {
	struct json json;
	struct lanes lanes;
	int64_t latest_us; /* the end of the last run, which one of unknown start follows */
	int next_id;       /* of a group of tracks, or of a track */
	size_t detailed;
};

/*
 * Many records, in any order, as spans on lanes, with times from 1970. The first few get the tracks
 * of trace_of_record too. The caller may empty `out` between calls.
 */
void trace_begin(struct trace *trace, struct buf *out);
void trace_add(struct trace *trace, const struct record *record);
void trace_end(struct trace *trace);

#endif
