#include "config.h"

#include "record/series.h"

#include "record/figure.h"
#include "record/pack.h"
#include "record/profile_sum.h"

#include <stdlib.h>

struct statistics series_statistics(const struct record *record, const char *name)
{
	const struct series *series = &record->series;
	const struct record *runs = record_runs(record);
	size_t count = series->count > 0 ? series->counted : 1;
	double *values = calloc(count + 1, sizeof(*values));

	for (size_t i = 0; values && i < count; i++)
		values[i] = figure_value(&runs[i], name);
	struct statistics result = statistics_of(values, values ? count : 0);
	free(values);
	/* The record's own figure is this median, and the two must not be shown differently. */
	int number = figure_find(record, name);
	if (number >= 0)
		result.median = round_as_saved(result.median,
					       unit_decimals(figure_at(record, number).unit));
	return result;
}

const struct record *series_last_run(const struct record *record)
{
	return &record_runs(record)[record_run_count(record) - 1];
}

size_t series_ignored_failures(const struct series *series)
{
	size_t count = 0;

	for (size_t i = 0; i < series->counted; i++)
		count += exit_is_commands_failure(&series->runs[i].exit);
	return count;
}

/* The run whose wall time is nearest the median. */
static size_t find_typical(const struct record *record)
{
	const struct series *series = &record->series;
	double median = series_statistics(record, metric_info[METRIC_WALL].name).median;
	double nearest = INFINITY;
	size_t typical = 0;

	for (size_t i = 0; i < series->counted; i++) {
		double distance = fabs(series->runs[i].metrics[METRIC_WALL] - median);
		if (distance < nearest) {
			nearest = distance;
			typical = i;
		}
	}
	return typical;
}

static bool copy_run(struct record *copy, const struct record *run)
{
	struct buf bytes = { 0 };

	record_init(copy);
	pack_record(&bytes, run);
	const char *cursor = bytes.data;
	bool is_whole = !bytes.failed && unpack_record(copy, &cursor);
	buf_free(&bytes);
	return is_whole;
}

static void take_medians(struct record *record)
{
	for (size_t i = 0; i < figure_count(record); i++) {
		const char *name = figure_at(record, i).name;
		struct statistics all = series_statistics(record, name);
		*(i < METRIC_COUNT ? &record->metrics[i]
				   : &record->counters[i - METRIC_COUNT].value) = all.median;
		if (all.count > 0 && all.count < record->series.counted)
			record_note(record, name, REASON_SOME_RUNS_ONLY,
				    "measured in only %zu of %zu runs", all.count,
				    record->series.counted);
	}
}

/* The typical run's causes, as parts of the median. */
static void scale_waits(struct record *record)
{
	double factor = record->metrics[METRIC_IDLE] / waits_total(&record->waits);

	for (int cause = 0; isfinite(factor) && cause < WAIT_CAUSES; cause++)
		record->waits.seconds[cause] *= factor;
}

void series_conclude(struct record *record)
{
	struct series series = record->series;
	struct record result;

	if (series.count == 0)
		return;
	/* The medians must be those that a reader would work out from the saved runs. */
	record_round(record);
	series.typical = find_typical(record);
	bool is_copied = copy_run(&result, &series.runs[series.typical]);
	if (is_copied) {
		record_copy_notes(&result, record, true);
		record->series = (struct series){ 0 };
		record_free(record);
		*record = result;
	} else {
		record_free(&result);
	}
	record->series = series;
	for (size_t i = 0; i < series.count; i++)
		record_copy_notes(record, &series.runs[i], true);
	if (series.counted > 0)
		take_medians(record);
	scale_waits(record);
	if (is_copied)
		profile_conclude_series(record);
	record->started_ns = series.runs->started_ns;
	record->exit = series_last_run(record)->exit;
	if (series.counted == series.count && exit_is_commands_failure(&record->exit))
		record->exit = (struct exit_info){ 0 };
	if (series.stopped_by && record->exit.status == 0)
		record->exit.status = STATUS_SIGNAL_BASE + series.stopped_by;
}

void series_free(struct series *series)
{
	for (size_t i = 0; i < series->count; i++)
		record_free(&series->runs[i]);
	free(series->runs);
}
