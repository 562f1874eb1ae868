/*
 * The sum of two timelines, each from its own start. The result's rows end on multiples of a power
 * of two of seconds, so that merging it again moves no peak further.
 */
#include "config.h"

#include "record/merge/merge.h"

#include <stdlib.h>

#define MOST_ROWS 256
#define NARROWEST_ROW_S (1.0 / 16)

struct row_cursor {
	const struct timeline *timeline;
	size_t next; /* the first row that ends after the span last read began */
};

static double time_of(const struct timeline *timeline, size_t row)
{
	return timeline->rows[row].value[COLUMN_TIME];
}

/* The levels over a span, and the totals at its end. After its end a rank holds nothing. */
static struct row read_span(struct row_cursor *cursor, double from, double to)
{
	const struct timeline *timeline = cursor->timeline;
	size_t last = timeline->count - 1;
	struct row span;

	row_clear(&span);
	while (cursor->next < last && time_of(timeline, cursor->next) <= from && to > 0)
		cursor->next++;
	size_t row = cursor->next;
	for (row_merge(&span, &timeline->rows[row]); row < last && time_of(timeline, row) < to;)
		row_merge(&span, &timeline->rows[++row]);

	double start = row > 0 ? time_of(timeline, row - 1) : 0, end = time_of(timeline, row);
	double unreached = end > to ? (end - to) / (end - start) : 0;
	for (int id = 0; id < COLUMN_COUNT; id++) {
		double *value = &span.value[id],
		       before = row > 0 ? timeline->rows[row - 1].value[id] : 0;
		if (column_info[id].over_time == FOLD_LAST && measured(before))
			*value -= unreached * (*value - before);
		else if (column_info[id].over_time == FOLD_MAX && to > 0 && from >= end)
			*value *= 0;
	}
	return span;
}

void merge_timelines(struct timeline *job, const struct timeline *part, struct merge_scope scope)
{
	struct timeline sum = { .limit = MAX(job->limit, job->count) };
	struct row_cursor cursors[] = { { part, 0 }, { job, 0 } };
	double from = 0, cpu_before = 0, width = NARROWEST_ROW_S;

	if (part->count == 0)
		return;
	double end =
		MAX(time_of(part, part->count - 1), job->count ? time_of(job, job->count - 1) : 0);
	while (end / width > MOST_ROWS)
		width *= 2;
	for (int step = 0; step == 0 || from < end; step++) {
		double to = MIN(step * width, end);
		struct row row = read_span(&cursors[0], from, to);
		if (job->count > 0) {
			struct row more = read_span(&cursors[1], from, to);
			fields_merge(&row_schema, &row, &more, scope);
		}
		double cpu = row.value[COLUMN_USER] + row.value[COLUMN_SYS];
		row.value[COLUMN_TIME] = to;
		row.value[COLUMN_CPU_PERCENT] =
			to > from ? 100 * (cpu - cpu_before) / (to - from) : cpu;
		timeline_add(&sum, &row);
		from = to;
		cpu_before = cpu;
	}
	free(job->rows);
	*job = sum;
}
