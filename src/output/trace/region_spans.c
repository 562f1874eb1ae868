#include "config.h"

#include "output/trace/region_spans.h"

#include "output/view/resampled_timeline.h"

#include <stdlib.h>

static int compare(int64_t a, int64_t b)
{
	return (a > b) - (a < b);
}

static int by_thread(const struct region_spans *a, const struct region_spans *b)
{
	return a->rank != b->rank   ? compare(a->rank, b->rank)
	       : a->pid != b->pid   ? compare(a->pid, b->pid)
	       : a->lane != b->lane ? compare(a->lane, b->lane)
				    : compare(a->tid, b->tid);
}

static int by_thread_and_start(const void *left, const void *right)
{
	const struct nested_span *a = left, *b = right;
	int order = by_thread(a->group, b->group);

	order = order ? order : compare(a->start_ns, b->start_ns);
	order = order ? order : compare(b->end_ns, a->end_ns);
	return order ? order : compare(a->group - b->group, 0);
}

static int64_t nanoseconds(double seconds)
{
	return measured(plausible_seconds(seconds)) ? (int64_t)(seconds * 1e9 + 0.5) : 0;
}

static void find_outer_spans(struct nested_span *spans, size_t count)
{
	for (size_t i = 0; i < count; i++) {
		spans[i].begins_thread =
			i == 0 || by_thread(spans[i - 1].group, spans[i].group) != 0;
		size_t outer = spans[i].begins_thread ? 0 : i;
		while (outer && spans[outer - 1].end_ns <= spans[i].start_ns)
			outer = spans[outer - 1].outer;
		spans[i].outer = outer;
	}
}

/* A reader may round a time either way, and must still find each span inside its outer one. */
static void separate(struct nested_span *spans, size_t index, int64_t step_ns, int64_t gap_ns)
{
	struct nested_span *span = &spans[index];
	const struct nested_span *outer = span->outer ? &spans[span->outer - 1] : NULL;
	int64_t earliest = outer ? outer->start_ns + gap_ns : 0;
	int64_t latest = outer ? MAX(outer->end_ns - gap_ns, outer->start_ns) : INT64_MAX;

	for (size_t ended = span->begins_thread ? 0 : index; ended != span->outer;
	     ended = spans[ended - 1].outer)
		earliest = MAX(earliest, spans[ended - 1].end_ns + gap_ns);
	span->start_ns = MIN(MAX(span->start_ns / step_ns * step_ns, earliest), latest);
	span->end_ns = MIN(MAX(span->end_ns / step_ns * step_ns, span->start_ns), latest);
}

struct nested_span *region_spans_nest(const struct preload_data *preload, int64_t step_ns,
				      int64_t gap_ns, size_t *count)
{
	struct nested_span *spans = NULL;

	*count = 0;
	for (size_t i = 0; i < preload->span_count; i++) {
		const struct region_spans *group = &preload->spans[i];
		for (size_t k = 0; k < group->visit_count; k++) {
			struct nested_span span = { .group = group,
						    .start_ns =
							    nanoseconds(group->visits[k].start_s),
						    .end_ns = nanoseconds(group->visits[k].end_s) };
			APPEND(spans, *count, span);
		}
	}
	if (!spans)
		return NULL;
	qsort(spans, *count, sizeof(*spans), by_thread_and_start);
	find_outer_spans(spans, *count);
	for (size_t i = 0; i < *count; i++)
		separate(spans, i, step_ns, gap_ns);
	return spans;
}
