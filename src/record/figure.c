#include "config.h"

#include "record/figure.h"

struct figure figure_at(const struct record *record, size_t number)
{
	if (number < METRIC_COUNT) {
		const struct metric_info *info = &metric_info[number];
		return (struct figure){ info->name, info->label, info->unit,
					record->metrics[number] };
	}
	const struct counter *counter = &record->counters[number - METRIC_COUNT];
	return (struct figure){ counter->name, counter->name, UNIT_COUNT, counter->value };
}

int figure_find(const struct record *record, const char *name)
{
	int metric = metric_find(name);
	const struct counter *counter = metric < 0 ? record_find_counter(record, name) : NULL;

	return counter ? METRIC_COUNT + (int)(counter - record->counters) : metric;
}

double figure_value(const struct record *record, const char *name)
{
	int number = figure_find(record, name);
	return number < 0 ? UNMEASURED : figure_at(record, number).value;
}

static bool is_from_only_some_ranks(const struct record *run, const char *name)
{
	const struct ranks *ranks = &run->ranks;
	int number = figure_find(run, name);
	size_t count = 0;

	/* One rank of a node is enough for what they all share. */
	if (number < 0 || (number < METRIC_COUNT && metric_info[number].over_ranks == FOLD_SHARED))
		return false;
	for (size_t i = 0; i < ranks->count; i++) {
		const struct rank *rank = &ranks->list[i];
		count += number < METRIC_COUNT
				 ? measured(rank->metrics[number])
				 : measured(count_at(rank->counters, number - METRIC_COUNT).value);
	}
	return count > 0 && count < ranks->count;
}

const char *figure_why_partial(const struct record *record, const char *name)
{
	const char *why = NULL;

	for (size_t i = 0; i <= record->series.counted; i++) {
		const struct record *run = i > 0 ? &record->series.runs[i - 1] : record;
		if (run->ranks.count < (size_t)run->ranks.size)
			return "some ranks are missing";
		if (is_from_only_some_ranks(run, name))
			why = "only some ranks could measure it";
	}
	return why;
}
