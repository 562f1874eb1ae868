/* The visits to regions, in the order and with the times that a trace's tracks need. */
#ifndef TIMEM_OUTPUT_TRACE_REGION_SPANS_H
#define TIMEM_OUTPUT_TRACE_REGION_SPANS_H

#include "record/record.h"

struct nested_span {
	const struct region_spans *group;
	int64_t start_ns, end_ns;
	bool begins_thread;
	size_t outer; /* 1 + the index of the span around it; or 0 */
};

/*
 * By thread and then by start. The times are multiples of `step_ns`, and are moved a little where
 * two ends would otherwise be less than `gap_ns` apart. To be freed; NULL if there are none.
 */
struct nested_span *region_spans_nest(const struct preload_data *preload, int64_t step_ns,
				      int64_t gap_ns, size_t *count);

#endif
