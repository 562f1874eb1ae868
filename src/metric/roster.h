/* Many records, each cut down to what a table of them shows. */
#ifndef TIMEM_METRIC_ROSTER_H
#define TIMEM_METRIC_ROSTER_H

#include "metric/metric.h"

struct roster_entry {
	char *command; /* its words as quote_shell gives them, so without control characters */
	int status;
	int64_t started_ns; /* since 1970; 0 if it is not known */
	double metrics[METRIC_COUNT];
};

struct roster {
	struct roster_entry *entries; /* in the order in which they are to be shown */
	size_t count;
	enum metric sorted_by; /* the greatest first; METRIC_COUNT if they are sorted otherwise */
	size_t failures;
	/* Sums, but the highest for peaks, and unmeasured where neither means anything. */
	double totals[METRIC_COUNT];
};

#endif
