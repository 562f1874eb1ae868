#include "config.h"

#include "record/history.h"

#include "base/buf.h"
#include "record/metric.h"

#include <stdlib.h>

/* So that even where nothing changes, short spans merge before long ones. */
#define LEAST_DIFFERENCE 0.02

static double cores_of(const struct history_point *point)
{
	double span = point->time_s - point[-1].time_s;

	return span > 0 ? (point->cpu_s - point[-1].cpu_s) / span : 0;
}

static double loss_by_merging(const struct history_point *first)
{
	const struct history_point *second = first + 1;
	double memory = fabs(first->memory_bytes - second->memory_bytes) /
			MAX(MAX(first->memory_bytes, second->memory_bytes), 1);

	return (fabs(cores_of(first) - cores_of(second)) + memory + LEAST_DIFFERENCE) *
	       MIN(first->time_s - first[-1].time_s, second->time_s - first->time_s);
}

void history_add(struct history *history, struct history_point point, size_t most)
{
	if (!APPEND(history->points, history->count, point) || history->count <= most)
		return;
	struct history_point *least = history->points + 1,
			     *last = history->points + --history->count;

	for (struct history_point *first = least + 1; first < last; first++)
		if (loss_by_merging(first) < loss_by_merging(least))
			least = first;
	least[1].memory_bytes = MAX(least[0].memory_bytes, least[1].memory_bytes);
	memmove(least, least + 1, (last - least) * sizeof(*least));
}

struct history_point history_between(const struct history *history, double start_s, double from_s,
				     double to_s)
{
	struct history_point before = { start_s, 0, 0 }, sum = { to_s, 0, 0 };

	for (size_t i = 0; i < history->count; before = history->points[i++]) {
		const struct history_point *point = &history->points[i];
		double overlap = MIN(point->time_s, to_s) - MAX(before.time_s, from_s);
		if (!(overlap > 0))
			continue;
		sum.cpu_s += MAX(point->cpu_s - before.cpu_s, 0) * overlap /
			     (point->time_s - before.time_s);
		sum.memory_bytes += point->memory_bytes * overlap / (to_s - from_s);
	}
	return sum;
}

void history_free(struct history *history)
{
	free(history->points);
	*history = (struct history){ 0 };
}
