#include "config.h"

#include "output/view/lanes.h"

#include "base/buf.h"

#include <stdlib.h>

/* Keeps the search short when a great many spans overlap. */
#define MOST_OPEN_LANES 1024

struct lane {
	struct booking {
		double start, end;
	} * bookings; /* in order */
	size_t count;
};

static bool book(struct lane *lane, double start, double end)
{
	size_t next = 0;

	for (size_t high = lane->count; next < high;) {
		size_t middle = next + (high - next) / 2;
		if (lane->bookings[middle].end <= start)
			next = middle + 1;
		else
			high = middle;
	}
	if (next < lane->count && lane->bookings[next].start < end)
		return false;

	struct booking *bookings = array_grow(lane->bookings, lane->count, sizeof(*bookings));
	if (!bookings)
		return false;
	memmove(&bookings[next + 1], &bookings[next], (lane->count++ - next) * sizeof(*bookings));
	bookings[next] = (struct booking){ start, end };
	lane->bookings = bookings;
	return true;
}

size_t lanes_place(struct lanes *lanes, double start, double end)
{
	for (size_t i = 0; i < lanes->open_count; i++)
		if (book(&lanes->open[i], start, end))
			return i;

	if (lanes->open_count == lanes->count && lanes->count < MOST_OPEN_LANES) {
		struct lane *open = array_grow(lanes->open, lanes->open_count, sizeof(*open));
		if (open) {
			lanes->open = open;
			lanes->open_count += book(&open[lanes->open_count], start, end);
		}
	}
	return lanes->count++;
}

void lanes_free(struct lanes *lanes)
{
	for (size_t i = 0; i < lanes->open_count; i++)
		free(lanes->open[i].bookings);
	free(lanes->open);
	*lanes = (struct lanes){ 0 };
}
