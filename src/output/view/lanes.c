#include "config.h"

#include "output/view/lanes.h"

#include "base/buf.h"

#include <stdlib.h>

/* Keeps the search short when a great many spans overlap. */
#define MOST_OPEN_LANES 1024

struct lane {
	struct interval {
		double start, end;
	} * intervals; /* in order */
	size_t count;
};

static bool try_insert(struct lane *lane, double start, double end)
{
	size_t next = 0;

	for (size_t high = lane->count; next < high;) {
		size_t middle = next + (high - next) / 2;
		if (lane->intervals[middle].end <= start)
			next = middle + 1;
		else
			high = middle;
	}
	if (next < lane->count && lane->intervals[next].start < end)
		return false;

	struct interval *intervals = array_grow(lane->intervals, lane->count, sizeof(*intervals));
	if (!intervals)
		return false;
	memmove(&intervals[next + 1], &intervals[next],
		(lane->count++ - next) * sizeof(*intervals));
	intervals[next] = (struct interval){ start, end };
	lane->intervals = intervals;
	return true;
}

size_t lanes_place(struct lanes *lanes, double start, double end)
{
	for (size_t i = 0; i < lanes->open_count; i++)
		if (try_insert(&lanes->open[i], start, end))
			return i;

	if (lanes->open_count == lanes->count && lanes->count < MOST_OPEN_LANES) {
		struct lane *open = array_grow(lanes->open, lanes->open_count, sizeof(*open));
		if (open) {
			lanes->open = open;
			lanes->open_count += try_insert(&open[lanes->open_count], start, end);
		}
	}
	return lanes->count++;
}

void lanes_free(struct lanes *lanes)
{
	for (size_t i = 0; i < lanes->open_count; i++)
		free(lanes->open[i].intervals);
	free(lanes->open);
	*lanes = (struct lanes){ 0 };
}
