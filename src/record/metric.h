/* What a metric is. Values are doubles in base units; NAN means that there is no measurement. */
#ifndef TIMEM_RECORD_METRIC_H
#define TIMEM_RECORD_METRIC_H

#include "base/unmeasured.h"
#include "base/util.h"

#define HOST_SIZE 65

enum unit {
	UNIT_COUNT,
	UNIT_BYTES,
	UNIT_SECONDS,
	UNIT_PERCENT,
	UNIT_JOULES,
	UNIT_WATTS,
	UNIT_CELSIUS,
};

enum fold {
	FOLD_LAST,
	FOLD_SUM,
	FOLD_MAX,
	FOLD_MIN,
	FOLD_SHARED, /* a sum in which ranks that read the same node or device count once */
};

/* The outputs ask for these, and only the sources that serve one are opened. */
enum need {
	NEED_NOTHING = 0,
	NEED_USAGE = 1 << 0, /* what the kernel reports of processes that have ended */
	NEED_IO = 1 << 1,
	NEED_TREE = 1 << 2, /* samples of the running processes */
	NEED_LIMITS = 1 << 3,
	NEED_COUNTERS = 1 << 4,
	NEED_GPU = 1 << 5,
	NEED_ENERGY = 1 << 6,
	NEED_NETWORK = 1 << 7,
	NEED_TIMELINE = 1 << 8,
	NEED_PROCESSES = 1 << 9,
	NEED_HELPER = 1 << 10,
	NEED_EVERY_PROCESS = 1 << 11,
	NEED_CONTEXT = 1 << 12,
	NEED_PROFILE = 1 << 13,
};

/* For a row of the timeline; for the text report; for the whole record. */
#define NEED_PROGRESS (NEED_USAGE | NEED_IO | NEED_TREE | NEED_GPU)
#define NEED_REPORT (NEED_PROGRESS | NEED_LIMITS | NEED_COUNTERS | NEED_ENERGY)
#define NEED_RECORD (NEED_REPORT | NEED_TIMELINE | NEED_PROCESSES | NEED_CONTEXT)

enum metric {
#define METRIC(id, ...) METRIC_##id,
#include "record/metrics.def"
#undef METRIC
	METRIC_COUNT
};

struct metric_info {
	const char *name;
	const char *label;
	const char *description;
	enum unit unit;
	unsigned needs;
	enum fold over_time;
	enum fold over_ranks;
};

extern const struct metric_info metric_info[METRIC_COUNT];

/* Makes all METRIC_COUNT unmeasured. */
void metrics_clear(double *metrics);

/* The metric of this name, which may leave out its unit ("wall", "peak_memory"); else -1. */
int metric_find(const char *name);

/* The decimals that machine-readable outputs give a value of this unit. */
int unit_decimals(enum unit unit);

/* Merges two values, either of which may be unmeasured. */
double fold(enum fold how, double earlier, double later);

#endif
