/* The helper's spans, gathered by thread and region. */
#include "config.h"

#include "sources/preload/collect.h"

#include <limits.h>
#include <stdlib.h>

/* A span of the shared memory, read once. */
struct checked_span {
	uint32_t thread, region;
	int64_t start_ns, end_ns;
};

static int by_thread_and_region(const void *left, const void *right)
{
	const struct checked_span *a = left, *b = right;

	if (a->thread != b->thread)
		return a->thread < b->thread ? -1 : 1;
	if (a->region != b->region)
		return a->region < b->region ? -1 : 1;
	return (a->start_ns > b->start_ns) - (a->start_ns < b->start_ns);
}

static size_t read_spans(const struct collector *collector, const uint32_t *ids,
			 struct checked_span *spans, size_t most)
{
	const struct preload_shm *shm = collector->shm;
	size_t count = 0;

	for (const struct shm_span *shared = shm->spans; shared < shm->spans + most; shared++) {
		uint32_t node = shared->node;
		struct checked_span span = { shared->thread % SHM_THREADS,
					     node < SHM_NODES ? ids[node] : 0, shared->start_ns,
					     shared->end_ns };
		if (span.end_ns == 0)
			span.end_ns = thread_monitor_latest(collector->monitor,
							    &shm->threads[span.thread], span.thread)
					      .wall_ns;
		if (span.region != 0 && span.start_ns >= collector->job->start)
			spans[count++] = span;
	}
	return count;
}

static struct region_spans *add_group(const struct collector *collector,
				      const struct checked_span *first)
{
	struct preload_data *preload = &collector->job->record->preload;
	const struct shm_thread *slot = &collector->shm->threads[first->thread];
	const struct frame *frame = call_tree_frame(&preload->regions, first->region);
	struct region_spans group = {
		.name = strdup(frame->name),
		.kind = frame->kind,
		.pid = slot->pid,
		.tid = MAX(slot->tid, 0),
		.lane = -MAX(MIN(slot->tid, 0), -INT_MAX),
	};
	struct region_spans *added =
		group.name ? APPEND(preload->spans, preload->span_count, group) : NULL;

	if (!added)
		free(group.name);
	return added;
}

static bool add_spans(const struct collector *collector, const struct checked_span *spans,
		      size_t count)
{
	int64_t origin = collector->job->start;
	struct region_spans *group = NULL;

	for (const struct checked_span *span = spans; span < spans + count; span++) {
		struct visit visit = { to_seconds(span->start_ns - origin),
				       to_seconds(MAX(span->end_ns, span->start_ns) - origin) };
		if (!group || span->thread != span[-1].thread || span->region != span[-1].region)
			group = add_group(collector, span);
		if (!group || !APPEND(group->visits, group->visit_count, visit))
			return false;
	}
	return true;
}

bool collect_spans(const struct collector *collector, const uint32_t *ids)
{
	size_t count = shm_at_most(collector->shm->span_count, SHM_SPANS);
	struct checked_span *spans = calloc(count + 1, sizeof(*spans));

	if (!spans)
		return false;
	if (count >= SHM_SPANS / 2)
		record_warn(collector->job->record, "spans", REASON_OVER_LIMIT,
			    "the trace has the first %d calls, and then only %s that took a "
			    "millisecond or more",
			    SHM_SPANS / 2, count < SHM_SPANS ? "those" : "as many again of those");
	count = read_spans(collector, ids, spans, count);
	qsort(spans, count, sizeof(*spans), by_thread_and_region);
	bool is_whole = add_spans(collector, spans, count);
	free(spans);
	return is_whole;
}
