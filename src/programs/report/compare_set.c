#include "config.h"

#include "programs/report/compare_set.h"

#include "base/buf.h"
#include "record/figure.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <strings.h>

/* Bounds the cost of compare_set_find, which searches linearly. */
#define MOST_EVENTS 2000
/* Bounds the memory. With more runs, the noise is small even without pairs. */
#define MOST_PAIRED_RUNS 10000

void compare_set_init(struct compare_set *set, const char *path, char letter)
{
	*set = (struct compare_set){ .path = path, .letter = letter };
	record_index_init(&set->index);
}

struct compare_figure *compare_set_find(const struct compare_set *set, const char *name)
{
	for (size_t i = 0; i < set->figure_count; i++)
		if (strcasecmp(set->figures[i].name, name) == 0)
			return &set->figures[i];
	return NULL;
}

static int add_new_figures(struct compare_set *set, const struct record *record, struct error *err)
{
	for (size_t i = MIN(set->figure_count, METRIC_COUNT); i < figure_count(record); i++) {
		const char *name = figure_at(record, i).name;
		if (compare_set_find(set, name))
			continue;
		if (set->figure_count == METRIC_COUNT + MOST_EVENTS)
			return error_set(err, 0, "%s has more than %d events", set->path,
					 MOST_EVENTS);
		struct compare_figure *figure = APPEND(
			set->figures, set->figure_count,
			(struct compare_figure){ .total = UNMEASURED, .fewest_runs = INFINITY });
		if (!figure)
			return error_set(err, ENOMEM, "cannot hold %s", set->path);
		snprintf(figure->name, sizeof(figure->name), "%s", name);
	}
	return 0;
}

static double value_in(const struct record *record, const struct compare_set *set, size_t figure)
{
	const struct counter *counter =
		figure < METRIC_COUNT ? NULL
				      : record_find_counter(record, set->figures[figure].name);

	return figure < METRIC_COUNT ? record->metrics[figure]
	       : counter             ? counter->value
				     : UNMEASURED;
}

static bool keep_values(struct compare_set *set, const struct record *run)
{
	if (set->has_many_commands || set->value_count == MOST_PAIRED_RUNS)
		return true;
	struct run_values *values = APPEND(set->values, set->value_count,
					   (struct run_values){ .started_ns = run->started_ns });
	if (!values || !(values->of = calloc(set->figure_count + 1, sizeof(*values->of))))
		return false;
	for (size_t i = 0; i < set->figure_count; i++)
		values->of[i] = value_in(run, set, i);
	return true;
}

static bool add_run(struct compare_set *set, const struct record *run, bool is_counted)
{
	const struct exit_info *exit_info = &run->exit;
	/* A run that only went over a budget is still complete. */
	bool succeeded = exit_info->status == 0 || exit_is_over_budget(exit_info);
	enum run_outcome outcome =
		is_counted && succeeded && run->ranks.count >= (size_t)run->ranks.size
			? RUN_COMPLETE
			: RUN_FAILED;

	set->runs[outcome]++;
	for (size_t i = 0; i < set->figure_count; i++)
		sample_add(&set->figures[i].runs[outcome], value_in(run, set, i));
	return outcome != RUN_COMPLETE ||
	       (keep_values(set, run) && function_times_add(&set->functions, run));
}

/* Errors are added as they are, not as squares, since one load may have slowed all commands. */
static void add_error(struct compare_set *set, size_t number, const struct record *record)
{
	struct compare_figure *figure = &set->figures[number];
	struct welch_sample runs = { 0 };

	for (size_t i = 0; i < record->series.counted; i++)
		sample_add(&runs, value_in(&record->series.runs[i], set, number));
	figure->fewest_runs = MIN(figure->fewest_runs, runs.count);
	figure->total_error = record_index_fold(number, figure->total_error,
						sample_stddev(&runs) / sqrt(runs.count));
}

static void add_to_totals(struct compare_set *set, const struct record *record)
{
	for (size_t i = 0; i < set->figure_count; i++) {
		struct compare_figure *figure = &set->figures[i];
		double value = value_in(record, set, i);
		figure->total = record_index_fold(i, figure->total, value);
		figure->records += measured(value);
		if (measured(value))
			add_error(set, i, record);
	}
	for (size_t i = 0; i < record->counter_count; i++)
		compare_set_find(set, record->counters[i].name)->user_only |=
			record->counters[i].user_only;
}

int compare_set_add(struct compare_set *set, const struct record *record, double key,
		    struct error *err)
{
	const struct series *series = &record->series;
	struct record_index *index = &set->index;

	if (add_new_figures(set, record, err) < 0)
		return -1;
	if (!record_index_add(index, record, key))
		return error_set(err, ENOMEM, "cannot hold %s", set->path);
	if (index->count == 1) {
		memcpy(set->host, record->host, sizeof(set->host));
		set->size = record->ranks.size;
	}
	set->has_many_commands |=
		!same(index->entries[0].command, index->entries[index->count - 1].command);
	set->has_many_hosts |= !same(set->host, record->host);
	set->has_many_sizes |= set->size != record->ranks.size;
	add_to_totals(set, record);
	for (size_t i = 0; i < record_run_count(record); i++)
		if (!add_run(set, &record_runs(record)[i],
			     series->count == 0 || i < series->counted))
			return error_set(err, ENOMEM, "cannot hold %s", set->path);
	return 0;
}

void compare_set_free(struct compare_set *set)
{
	record_index_free(&set->index);
	function_times_free(&set->functions);
	for (size_t i = 0; i < set->value_count; i++)
		free(set->values[i].of);
	free(set->values);
	free(set->figures);
	free(set->name);
}
