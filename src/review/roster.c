#include "config.h"

#include "review/roster.h"

#include "base/quote.h"
#include "metric/record.h"

#include <stdlib.h>

void roster_init(struct roster *roster)
{
	*roster = (struct roster){ .sorted_by = METRIC_COUNT };
	metrics_clear(roster->totals);
}

double roster_fold(size_t figure, double total, double value)
{
	if (figure >= METRIC_COUNT)
		return fold(FOLD_SUM, total, value);
	/* Runs that overlap would each count what the whole machine did meanwhile. */
	if (metric_info[figure].unit == UNIT_PERCENT ||
	    metric_info[figure].over_ranks == FOLD_NODE_SUM)
		return UNMEASURED;
	return fold(metric_info[figure].over_time == FOLD_MAX ? FOLD_MAX : FOLD_SUM, total, value);
}

static char *quote_command(char *const *command)
{
	struct buf line = { 0 };

	for (char *const *word = command; *word; word++) {
		buf_puts(&line, word > command ? " " : "");
		quote_shell(&line, *word);
	}
	/* Without the spare room, since there may be a great many. */
	char *text = line.failed ? NULL : strdup(buf_text(&line));
	buf_free(&line);
	return text;
}

bool roster_add(struct roster *roster, const struct record *record, double key)
{
	struct roster_entry *entries = array_grow(roster->entries, roster->count, sizeof(*entries));

	if (!entries)
		return false;
	struct roster_entry *entry = &(roster->entries = entries)[roster->count];
	*entry = (struct roster_entry){ .command = quote_command(record->command),
					.status = record->ending.status,
					.started_ns = record->started_ns,
					.key = key,
					.number = roster->count };
	if (!entry->command)
		return false;
	memcpy(entry->metrics, record->metrics, sizeof(entry->metrics));
	roster->count++;
	roster->failures += entry->status != 0;
	for (int id = 0; id < METRIC_COUNT; id++)
		roster->totals[id] = roster_fold(id, roster->totals[id], entry->metrics[id]);
	return true;
}

static int by_key(const void *left, const void *right)
{
	const struct roster_entry *a = left, *b = right;

	if (measured(a->key) != measured(b->key))
		return measured(a->key) ? -1 : 1;
	if (measured(a->key) && a->key != b->key)
		return a->key > b->key ? -1 : 1;
	return (a->number > b->number) - (a->number < b->number);
}

void roster_sort(struct roster *roster)
{
	if (roster->count > 0)
		qsort(roster->entries, roster->count, sizeof(*roster->entries), by_key);
}

void roster_free(struct roster *roster)
{
	for (size_t i = 0; i < roster->count; i++)
		free(roster->entries[i].command);
	free(roster->entries);
}
