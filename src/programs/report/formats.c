#include "config.h"

#include "programs/report/formats.h"

#include "base/clock.h"
#include "output/text/counters.h"

#include <stdio.h>

static struct quantity nanoseconds(double value)
{
	return units_seconds(value / (double)SECOND);
}

table_formatter *format_of(const char *figure)
{
	int metric = metric_find(figure);
	struct counter event = { 0 };

	if (metric >= 0)
		return table_format(metric_info[metric].unit);
	snprintf(event.name, sizeof(event.name), "%s", figure);
	return counter_is_clock(&event) ? nanoseconds : table_count;
}

struct quantity format_share(double percent)
{
	struct quantity result;

	snprintf(result.text, sizeof(result.text), "%.1f%%", percent);
	return result;
}
