#include "config.h"

#include "record/timeline.h"

#include "base/buf.h"

#define NARROWEST_SLOT_S 1e-4

void row_clear(struct row *row)
{
	for (int column = 0; column < COLUMN_COUNT; column++)
		row->value[column] = UNMEASURED;
}

void row_set_totals(struct row *row, const double *metrics)
{
#define COLUMN(...)
#define TOTAL(id, name, unit) row->value[COLUMN_##id] = metrics[METRIC_##id];
#include "record/columns.def"
#undef COLUMN
}

void row_merge(struct row *into, const struct row *later)
{
	for (int column = 0; column < COLUMN_COUNT; column++)
		into->value[column] = fold(column_info[column].over_time, into->value[column],
					   later->value[column]);
}

/* The row at time zero has a slot to itself, so that the timeline keeps its start. */
static int64_t slot_of(const struct timeline *timeline, const struct row *row)
{
	double time = row->value[COLUMN_TIME];
	return time > 0 || timeline->limit == 1 ? (int64_t)(time / timeline->slot_s) : -1;
}

static bool merge_into_last(struct timeline *timeline, const struct row *row)
{
	if (timeline->count == 0 || timeline->slot_s == 0)
		return false;
	struct row *last = &timeline->rows[timeline->count - 1];
	if (slot_of(timeline, last) != slot_of(timeline, row))
		return false;
	row_merge(last, row);
	return true;
}

static void widen_slots(struct timeline *timeline)
{
	size_t before = timeline->count;

	timeline->slot_s = MAX(timeline->slot_s * 2, NARROWEST_SLOT_S);
	timeline->count = 0;
	for (size_t i = 0; i < before; i++)
		if (!merge_into_last(timeline, &timeline->rows[i]))
			timeline->rows[timeline->count++] = timeline->rows[i];
}

void timeline_add(struct timeline *timeline, const struct row *row)
{
	if (timeline->limit == 0)
		return;
	while (!merge_into_last(timeline, row)) {
		if (timeline->count >= timeline->limit) {
			widen_slots(timeline);
			continue;
		}
		APPEND(timeline->rows, timeline->count, *row);
		return;
	}
}
