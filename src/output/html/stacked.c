#include "config.h"

#include "output/html/stacked.h"

#include "output/view/headline.h"

/* A part that stays below this share of the whole is left out. */
#define LEAST_SHARE 0.01

struct parts {
	struct chart chart;
	size_t count;
	double values[CHART_CURVES][CHART_SLOTS];
};

static double *add_part(struct parts *parts, const char *label, enum colour colour)
{
	double *values = parts->values[parts->count];

	parts->chart.curves[parts->count++] =
		(struct curve){ label, colour, CURVE_STACKED, values, sizeof(*values), "" };
	return values;
}

void stacked_time(const struct stack *stack, const struct resampled_timeline *resampled,
		  const struct record *record)
{
	struct parts parts = { .chart = { .title = "Where the time went", .unit = UNIT_PERCENT } };
	double *running = add_part(&parts, "running", COLOUR_BLUE);
	double *waiting =
		add_part(&parts,
			 throttling_is_notable(record) ? "throttled, or waiting for a core"
						       : "waiting for a core",
			 COLOUR_RED);
	double *causes[WAIT_CAUSES] = { 0 };
	int colours = 0;

	if (!measured(record->metrics[METRIC_IDLE]))
		return;
	for (int cause = 0; cause < WAIT_CAUSES; cause++)
		if (record->waits.seconds[cause] > LEAST_SHARE * record->metrics[METRIC_WALL])
			causes[cause] = add_part(&parts, wait_info[cause].name,
						 cause == WAIT_OTHER
							 ? COLOUR_GREY
							 : COLOUR_ORANGE + colours++ % COLOUR_GOLD);
	/* Waits are observed at other moments than rows end, so what overflows one goes into the
	 * next. */
	double carried[WAIT_CAUSES] = { 0 };
	for (size_t i = 0; i < resampled->count; i++) {
		const struct bucket *bucket = &resampled->buckets[i];
		double span = bucket->end_s - bucket->start_s, left = 1;
		double cores = fold(FOLD_MAX, 0, bucket->cores),
		       core_wait = fold(FOLD_MAX, 0, bucket->value[COLUMN_CPU_WAIT]);
		double room = 1 - MIN((cores + core_wait) /
					      fold(FOLD_MAX, 1, bucket->value[COLUMN_THREADS]),
				      1);
		for (int cause = 0; cause < WAIT_CAUSES; cause++) {
			carried[cause] +=
				fold(FOLD_MAX, 0, bucket->value[COLUMN_WAIT_SLEEP + cause]) * span;
			double share =
				causes[cause]
					? MAX(MIN(carried[cause] / span, room - (1 - left)), 0)
					: 0;
			carried[cause] -= share * span;
			left -= share;
			if (causes[cause])
				causes[cause][i] = 100 * share;
		}
		double runnable = MIN(left, cores + core_wait);
		running[i] = runnable > 0 ? 100 * runnable * cores / (cores + core_wait) : 0;
		waiting[i] = 100 * runnable - running[i];
	}
	chart_draw(stack, &parts.chart);
}

void stacked_programs(const struct stack *stack, const struct resampled_timeline *resampled,
		      const struct costs *costs, enum column column)
{
	bool is_cpu = column == COLUMN_CPU_PERCENT;
	struct parts parts = { .chart = { .title = is_cpu ? "CPU by program" : "Memory by program",
					  .unit = is_cpu ? UNIT_COUNT : UNIT_BYTES,
					  .fractions = is_cpu } };
	const struct history *histories[COLOUR_GREY];

	for (size_t i = 0; i < MIN(costs->program_count, COLOUR_GREY); i++) {
		histories[parts.count] = &costs->programs[i].history;
		if (costs->programs[i].history.count > 0)
			add_part(&parts, costs->programs[i].name, (enum colour)i);
	}
	size_t count = parts.count;
	if (count < 2)
		return;
	double *others = add_part(&parts, "others", COLOUR_GREY);
	for (size_t i = 0; i < resampled->count; i++) {
		const struct bucket *bucket = &resampled->buckets[i];
		double whole = is_cpu ? bucket->cores : bucket->value[COLUMN_MEMORY], sum = 0;
		for (size_t k = 0; k < count; k++) {
			struct history_point part =
				history_between(histories[k], 0, bucket->start_s, bucket->end_s);
			parts.values[k][i] = is_cpu ? part.cpu_s / (bucket->end_s - bucket->start_s)
						    : part.memory_bytes;
			sum += parts.values[k][i];
		}
		/* A history has fewer points than the timeline, and so evens out what that does
		 * not. */
		for (size_t k = 0; sum > whole && k < count; k++)
			parts.values[k][i] *= whole / sum;
		others[i] = whole - sum > LEAST_SHARE * whole ? whole - sum : 0;
	}
	chart_draw(stack, &parts.chart);
}
