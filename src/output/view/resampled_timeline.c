#include "config.h"

#include "output/view/resampled_timeline.h"

#include "base/buf.h"

/* A job ends at any moment, and rates over a last bucket this much shorter would be noise. */
#define SHORTEST_LAST_BUCKET 0.25

struct resampler {
	struct resampled_timeline resampled;
	struct row pending;
	double start_s;
	/* Each total as it was last read, and when. */
	struct row totals, read_at;
};

static double rate_of(struct resampler *resampler, enum column id)
{
	double total = resampler->pending.value[id], now = resampler->pending.value[COLUMN_TIME];
	double before = resampler->totals.value[id], then = resampler->read_at.value[id];

	if (!measured(total))
		return UNMEASURED;
	resampler->totals.value[id] = fold(FOLD_MAX, before, total);
	resampler->read_at.value[id] = now;
	return now > then ? plausible((resampler->totals.value[id] - before) / (now - then))
			  : UNMEASURED;
}

static void end_bucket(struct resampler *resampler)
{
	struct resampled_timeline *resampled = &resampler->resampled;
	struct bucket bucket = {
		resampler->start_s, resampler->pending.value[COLUMN_TIME], { 0 }, 0
	};
	double *value = bucket.value;

	for (int id = 0; id < COLUMN_COUNT; id++)
		value[id] = column_info[id].over_time == FOLD_LAST ? rate_of(resampler, id)
								   : resampler->pending.value[id];
	bucket.cores = fold(FOLD_MIN, value[COLUMN_USER] + value[COLUMN_SYS],
			    value[COLUMN_CPU_PERCENT] / 100);
	resampler->start_s = bucket.end_s;
	row_clear(&resampler->pending);

	if (bucket.end_s > bucket.start_s)
		APPEND(resampled->buckets, resampled->count, bucket);
}

/*
 * A last row that saw only the job's end does not tell what the job held until then. But it may
 * have a rise of memory that was seen between the rows.
 */
static void drop_levels_after_exit(struct row *last, const struct resampled_timeline *earlier)
{
	double *value = last->value;
	double before =
		earlier->count > 0 ? earlier->buckets[earlier->count - 1].value[COLUMN_MEMORY] : 0;

	if (value[COLUMN_PROCESSES] != 0)
		return;
	value[COLUMN_VIRTUAL] = value[COLUMN_PROCESSES] = value[COLUMN_THREADS] = UNMEASURED;
	if (!(value[COLUMN_MEMORY] > before))
		value[COLUMN_MEMORY] = UNMEASURED;
}

struct resampled_timeline timeline_resample(const struct timeline *timeline, size_t most)
{
	struct resampler resampler = { 0 };
	double last_s = 0, time_s = 0;

	row_clear(&resampler.pending);
	row_clear(&resampler.totals);
	row_clear(&resampler.read_at);
	for (size_t i = 0; i < timeline->count; i++)
		last_s = fold(FOLD_MAX, last_s,
			      plausible_seconds(timeline->rows[i].value[COLUMN_TIME]));

	double shortest = timeline->count > most + 1 ? last_s / (double)(most - 1) : 0;
	for (size_t i = 0; i < timeline->count; i++) {
		struct row row = timeline->rows[i];
		if (!(plausible_seconds(row.value[COLUMN_TIME]) >= time_s))
			continue;
		time_s = row.value[COLUMN_TIME];
		for (int id = 0; id < COLUMN_COUNT; id++)
			row.value[id] = plausible(row.value[id]);
		row_merge(&resampler.pending, &row);
		double length = time_s - resampler.start_s;
		if (time_s == 0 ||
		    (length >= shortest && last_s - time_s > SHORTEST_LAST_BUCKET * length))
			end_bucket(&resampler);
	}
	if (measured(resampler.pending.value[COLUMN_TIME])) {
		drop_levels_after_exit(&resampler.pending, &resampler.resampled);
		end_bucket(&resampler);
	}
	return resampler.resampled;
}
