#include "config.h"

#include "metric/series.h"

#include "metric/figure.h"

#include <stdlib.h>

struct statistics series_statistics(const struct record *record, const char *name)
{
	const struct series *series = &record->series;
	const struct record *runs = series->count > 0 ? series->runs : record;
	size_t count = series->count > 0 ? series->counted : 1;
	double *values = calloc(count + 1, sizeof(*values));

	for (size_t i = 0; values && i < count; i++)
		values[i] = figure_value(&runs[i], name);
	struct statistics result = statistics_of(values, values ? count : 0);
	free(values);
	return result;
}

void series_free(struct series *series)
{
	for (size_t i = 0; i < series->count; i++)
		record_free(&series->runs[i]);
	free(series->runs);
}
