#include "config.h"

#include "record/metric.h"

const struct metric_info metric_info[METRIC_COUNT] = {
#define METRIC(id, name, unit, needs, over_time, over_ranks, label, description) \
	{ name, label, description, unit, needs, over_time, over_ranks },
#include "record/metrics.def"
#undef METRIC
};

void metrics_clear(double *metrics)
{
	for (int id = 0; id < METRIC_COUNT; id++)
		metrics[id] = UNMEASURED;
}

int metric_find(const char *name)
{
	for (int id = 0; id < METRIC_COUNT; id++) {
		const char *rest = after_prefix(metric_info[id].name, name);
		if (rest &&
		    (!*rest || same(rest, "_s") || same(rest, "_bytes") || same(rest, "_j")))
			return id;
	}
	return -1;
}

int unit_decimals(enum unit unit)
{
	switch (unit) {
	case UNIT_COUNT:
	case UNIT_BYTES:
		return 0;
	case UNIT_PERCENT:
	case UNIT_CELSIUS:
		return 2;
	default:
		return 6;
	}
}

double fold(enum fold how, double earlier, double later)
{
	if (!measured(earlier) || !measured(later))
		return measured(later) ? later : earlier;
	switch (how) {
	case FOLD_LAST:
		return later;
	case FOLD_MAX:
		return MAX(earlier, later);
	case FOLD_MIN:
		return MIN(earlier, later);
	default:
		return earlier + later;
	}
}
