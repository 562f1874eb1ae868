#include "config.h"

#include "programs/report/record_index.h"

#include "record/memory_bounds.h"
#include "record/record.h"

#include <stdlib.h>

void record_index_init(struct record_index *index)
{
	*index = (struct record_index){ .sorted_by = METRIC_COUNT };
	metrics_clear(index->totals);
}

double record_index_fold(size_t figure, double total, double value)
{
	if (figure >= METRIC_COUNT)
		return fold(FOLD_SUM, total, value);
	/* Means do not add up, and runs that overlap would each count what the machine did. */
	if (metric_info[figure].unit == UNIT_PERCENT || figure == METRIC_MEAN_MEMORY ||
	    metric_info[figure].over_ranks == FOLD_SHARED)
		return UNMEASURED;
	return fold(metric_info[figure].over_time == FOLD_MAX ? FOLD_MAX : FOLD_SUM, total, value);
}

static char *copy_command(const struct record *record)
{
	struct buf line = { 0 };

	record_add_command(&line, record, SIZE_MAX);
	/* Without the spare room, since there may be a great many. */
	char *text = line.failed ? NULL : strdup(buf_text(&line));
	buf_free(&line);
	return text;
}

bool record_index_add(struct record_index *index, const struct record *record, double key)
{
	struct index_entry entry = { .command = copy_command(record),
				     .status = record->exit.status,
				     .started_ns = record->started_ns,
				     .key = key,
				     .number = index->count };

	memcpy(entry.metrics, record->metrics, sizeof(entry.metrics));
	if (!entry.command || !APPEND(index->entries, index->count, entry)) {
		free(entry.command);
		return false;
	}
	index->failures += exit_is_failure(&record->exit);
	index->doubtful_peaks += record_peak_is_doubtful(record);
	for (int id = 0; id < METRIC_COUNT; id++)
		index->totals[id] = record_index_fold(id, index->totals[id], entry.metrics[id]);
	return true;
}

static int by_key(const void *left, const void *right)
{
	const struct index_entry *a = left, *b = right;

	if (measured(a->key) != measured(b->key))
		return measured(a->key) ? -1 : 1;
	if (measured(a->key) && a->key != b->key)
		return a->key > b->key ? -1 : 1;
	return (a->number > b->number) - (a->number < b->number);
}

void record_index_sort(struct record_index *index)
{
	if (index->count > 0)
		qsort(index->entries, index->count, sizeof(*index->entries), by_key);
}

void record_index_free(struct record_index *index)
{
	for (size_t i = 0; i < index->count; i++)
		free(index->entries[i].command);
	free(index->entries);
}
