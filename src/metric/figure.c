#include "config.h"

#include "metric/figure.h"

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
