#include "config.h"

#include "programs/report/compare_set.h"

#include "base/buf.h"
#include "record/figure.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <strings.h>

/* They are searched for by name. */
#define MOST_EVENTS 2000

void compare_set_init(struct compare_set *side, const char *path)
{
	*side = (struct compare_set){ .path = path };
	record_index_init(&side->index);
}

struct compare_figure *compare_set_find(const struct compare_set *side, const char *name)
{
	for (size_t i = 0; i < side->figure_count; i++)
		if (strcasecmp(side->figures[i].name, name) == 0)
			return &side->figures[i];
	return NULL;
}

static int make_room(struct compare_set *side, const struct record *record, struct error *err)
{
	for (size_t i = MIN(side->figure_count, METRIC_COUNT); i < figure_count(record); i++) {
		const char *name = figure_at(record, i).name;
		if (compare_set_find(side, name))
			continue;
		if (side->figure_count == METRIC_COUNT + MOST_EVENTS)
			return error_set(err, 0, "%s has more than %d events", side->path,
					 MOST_EVENTS);
		struct compare_figure *figures =
			array_grow(side->figures, side->figure_count, sizeof(*figures));
		if (!figures)
			return error_set(err, ENOMEM, "cannot hold %s", side->path);
		struct compare_figure *figure = &(side->figures = figures)[side->figure_count++];
		snprintf(figure->name, sizeof(figure->name), "%s", name);
		figure->total = UNMEASURED;
	}
	return 0;
}

static double value_in(const struct record *record, const struct compare_set *side, size_t figure)
{
	const struct counter *counter =
		figure < METRIC_COUNT ? NULL
				      : record_find_counter(record, side->figures[figure].name);

	return figure < METRIC_COUNT ? record->metrics[figure]
	       : counter             ? counter->value
				     : UNMEASURED;
}

static void add_run(struct compare_set *side, const struct record *run, bool is_counted)
{
	const struct exit_info *exit_info = &run->exit;
	/* Going over a budget does not make a run any less whole. */
	bool succeeded = exit_info->status == 0 ||
			 (exit_info->status == STATUS_OVER_BUDGET && exit_info->code <= 0);
	enum outcome outcome =
		is_counted && succeeded && run->ranks.count >= (size_t)run->ranks.size
			? OUTCOME_WHOLE
			: OUTCOME_BROKEN;

	side->runs[outcome]++;
	for (size_t i = 0; i < side->figure_count; i++)
		sample_add(&side->figures[i].runs[outcome], value_in(run, side, i));
}

static void add_to_totals(struct compare_set *side, const struct record *record)
{
	for (size_t i = 0; i < side->figure_count; i++) {
		struct compare_figure *figure = &side->figures[i];
		double value = value_in(record, side, i);
		figure->total = record_index_fold(i, figure->total, value);
		figure->records += measured(value);
	}
	for (size_t i = 0; i < record->counter_count; i++)
		compare_set_find(side, record->counters[i].name)->user_only |=
			record->counters[i].user_only;
}

int compare_set_add(struct compare_set *side, const struct record *record, double key,
		    struct error *err)
{
	const struct series *series = &record->series;
	struct record_index *index = &side->index;

	if (make_room(side, record, err) < 0)
		return -1;
	if (!record_index_add(index, record, key))
		return error_set(err, ENOMEM, "cannot hold %s", side->path);
	if (index->count == 1) {
		memcpy(side->host, record->host, sizeof(side->host));
		side->size = record->ranks.size;
	}
	side->has_many_commands |=
		!same(index->entries[0].command, index->entries[index->count - 1].command);
	side->has_many_hosts |= !same(side->host, record->host);
	side->has_many_sizes |= side->size != record->ranks.size;
	add_to_totals(side, record);
	if (series->count == 0)
		add_run(side, record, true);
	for (size_t i = 0; i < series->count; i++)
		add_run(side, &series->runs[i], i < series->counted);
	return 0;
}

void compare_set_free(struct compare_set *side)
{
	record_index_free(&side->index);
	free(side->figures);
}
