#include "config.h"

#include "programs/report/ranking.h"

#include "base/clock.h"
#include "programs/report/label.h"

#include <stdlib.h>

void ranking_init(struct ranking *ranking, const char *by)
{
	*ranking = (struct ranking){ .origin_ns = INT64_MAX, .sweep = { by, .scaling.by = by } };
	record_index_init(&ranking->index);
}

static int count_missing(const struct ranks *ranks)
{
	return (int)excess(ranks->size, ranks->count);
}

static struct record_coverage coverage_of(const struct record *record)
{
	const struct record *last = series_last_run(record);
	struct record_coverage coverage = { last->metrics[METRIC_WALL],
					    count_missing(&record->ranks) };

	if (last->started_ns > record->started_ns)
		coverage.length_s += to_seconds(last->started_ns - record->started_ns);
	for (size_t i = 0; i < record->series.counted; i++)
		coverage.missing_ranks =
			MAX(coverage.missing_ranks, count_missing(&record->series.runs[i].ranks));
	return coverage;
}

bool ranking_add(struct ranking *ranking, const struct record *record, const char *place,
		 double key)
{
	size_t number = ranking->index.count;
	struct record_coverage *coverage = array_grow(ranking->coverage, number, sizeof(*coverage));

	if (!coverage)
		return false;
	(ranking->coverage = coverage)[number] = coverage_of(record);
	ranking->series += record->series.count > 1;
	ranking->incomplete_jobs += coverage[number].missing_ranks > 0;
	if (record->started_ns > 0)
		ranking->origin_ns = MIN(ranking->origin_ns, record->started_ns);
	return row_names_add(&ranking->names, record, place) &&
	       sweep_add(&ranking->sweep, record) && record_index_add(&ranking->index, record, key);
}

bool ranking_conclude(struct ranking *ranking)
{
	struct record_index *index = &ranking->index;

	record_index_sort(index);
	ranking->commands = calloc(index->count + 1, sizeof(*ranking->commands));
	for (size_t i = 0; ranking->commands && i < index->count; i++)
		ranking->commands[i] = index->entries[i].command;
	if (!parallelism_find(&ranking->parallelism, ranking))
		return false;
	return ranking->commands && row_names_conclude(&ranking->names, index) &&
	       scaling_conclude(&ranking->sweep.scaling);
}

void ranking_free(struct ranking *ranking)
{
	record_index_free(&ranking->index);
	free(ranking->parallelism.alone_s);
	free(ranking->coverage);
	free(ranking->commands);
	row_names_free(&ranking->names);
	sweep_free(&ranking->sweep);
}

void ranking_add_name(struct buf *out, const struct ranking *ranking, size_t place)
{
	label_add(out, ranking->commands, ranking->index.count, place);
	row_names_describe(out, &ranking->names, ranking->index.entries[place].number);
}

const char *ranking_failure(const struct ranking *ranking, size_t place)
{
	return ranking->sweep.runs[ranking->index.entries[place].number].failure;
}

double ranking_start_s(const struct ranking *ranking, const struct index_entry *entry)
{
	return entry->started_ns > 0 ? to_seconds(entry->started_ns - ranking->origin_ns)
				     : UNMEASURED;
}

double ranking_end_s(const struct ranking *ranking, const struct index_entry *entry)
{
	return ranking_start_s(ranking, entry) + ranking->coverage[entry->number].length_s;
}

double ranking_elapsed_s(const struct ranking *ranking)
{
	double last = 0;

	for (size_t i = 0; i < ranking->index.count; i++) {
		double end = ranking_end_s(ranking, &ranking->index.entries[i]);
		if (!measured(end))
			return UNMEASURED;
		last = MAX(last, end);
	}
	return last;
}

double ranking_missing_ranks(const struct ranking *ranking, const struct index_entry *entry)
{
	int missing = ranking->coverage[entry->number].missing_ranks;

	return missing > 0 ? missing : UNMEASURED;
}

enum metric ranking_memory(const struct ranking *ranking)
{
	return measured(ranking->index.totals[METRIC_PEAK_MEMORY]) ? METRIC_PEAK_MEMORY
								   : METRIC_MAX_RSS;
}

static void note_count(const struct ranking *ranking, const char *subject, const char *what,
		       size_t count, ranking_note_callback *note, void *context)
{
	struct buf text = { 0 };

	if (count == 0)
		return;
	buf_printf(&text, "%s: %s in %zu of %zu records", subject, what, count,
		   ranking->index.count);
	note(context, buf_text(&text));
	buf_free(&text);
}

void ranking_note_coverage(const struct ranking *ranking, ranking_note_callback *note,
			   void *context)
{
	note_count(ranking, "ranks", "some never reported, so the figures are too low",
		   ranking->incomplete_jobs, note, context);
	note_count(ranking, "memory", "the peak may be far off", ranking->index.doubtful_peaks,
		   note, context);
	note_count(ranking, "repeat", "a series counts as one run, of its medians,",
		   ranking->series, note, context);
}

void ranking_note_unmeasured(const struct ranking *ranking, size_t figure,
			     ranking_note_callback *note, void *context)
{
	size_t lacking = 0;

	for (size_t i = 0; i < ranking->index.count; i++)
		lacking += !measured(ranking_value(&ranking->index.entries[i], figure));
	note_count(ranking, figure == FIGURE_EVENT ? ranking->event : metric_info[figure].label,
		   "not measured", lacking, note, context);
}
