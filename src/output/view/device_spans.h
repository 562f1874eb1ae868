/* The launches and copies that a record has the times of, for a trace. */
#ifndef TIMEM_OUTPUT_VIEW_DEVICE_SPANS_H
#define TIMEM_OUTPUT_VIEW_DEVICE_SPANS_H

#include "record/record.h"

/* Starts zeroed, but for `record`. The texts are safe to print. */
struct device_span_cursor {
	const struct record *record;
	const struct device_span *span;
	const struct device_use *use;
	bool is_copy;
	bool is_first_on_device;
	struct buf name, device;

	const struct device_span **order;
	size_t count, next;
};

/* Goes by rank, device and start. After the last, it frees what the cursor holds. */
bool next_device_span(struct device_span_cursor *cursor);

#endif
