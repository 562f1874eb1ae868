/* A span for each visit to a region, if timem has made room for them. */
#ifndef TIMEM_LIBPRELOAD_CORE_SPANS_H
#define TIMEM_LIBPRELOAD_CORE_SPANS_H

#include "libpreload/core/thread_state.h"

/* Sets the `span` of a struct open_region, if there is room. */
void spans_add(void *opaque);

/* While there is room for all, a span is written at its start, so that a KILL does not lose it. */
static inline bool spans_take_all(void)
{
	return shm_has_spans &&
	       atomic_load_explicit(&shm->span_count, memory_order_relaxed) < SHM_SPANS / 2;
}

static inline void spans_begin(struct open_region *open, int64_t now)
{
	open->start_ns = shm_has_spans ? now : 0;
	if (spans_take_all())
		slow_path_run(spans_add, open);
}

static inline void spans_end(struct open_region *open, int64_t now)
{
	if (open->start_ns == 0)
		return;
	if (!open->span && now - open->start_ns >= SHM_LONG_SPAN_NS)
		slow_path_run(spans_add, open);
	if (open->span)
		atomic_store_explicit(&open->span->end_ns, now, memory_order_relaxed);
}

#endif
