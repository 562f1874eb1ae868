/* Many records, each cut down to what a table of them shows. */
#ifndef TIMEM_PROGRAMS_REPORT_RECORD_INDEX_H
#define TIMEM_PROGRAMS_REPORT_RECORD_INDEX_H

#include "record/metric.h"

struct index_entry {
	char *command; /* quoted by quote_shell, so without control characters */
	int status;
	int64_t started_ns; /* since 1970; 0 if it is not known */
	double metrics[METRIC_COUNT];
	double key;    /* by which it is sorted */
	size_t number; /* in the order of adding */
};

struct record_index {
	struct index_entry *entries; /* in the order in which they are to be shown */
	size_t count;
	enum metric sorted_by; /* the greatest first; METRIC_COUNT if they are sorted otherwise */
	size_t failures, doubtful_peaks;
	/* Sums, but the highest for peaks, and unmeasured where neither means anything. */
	double totals[METRIC_COUNT];
};

struct record;

void record_index_init(struct record_index *index);
/* False if memory runs out. */
bool record_index_add(struct record_index *index, const struct record *record, double key);
/* The greatest key first, and unmeasured ones last. Equals keep their order. */
void record_index_sort(struct record_index *index);
void record_index_free(struct record_index *index);

/* Adds `value` to `total` by the rule of `totals`. `figure` is numbered as in record/figure.h. */
double record_index_fold(size_t figure, double total, double value);

#endif
