/*
 * The figures of a record that can be summarised, compared or given a budget. They are numbered:
 * first the metrics, as in enum metric, and then the record's counters.
 */
#ifndef TIMEM_RECORD_FIGURE_H
#define TIMEM_RECORD_FIGURE_H

#include "record/record.h"

struct figure {
	const char *name, *label;
	enum unit unit;
	double value;
};

static inline size_t figure_count(const struct record *record)
{
	return METRIC_COUNT + record->counter_count;
}

struct figure figure_at(const struct record *record, size_t number);

/* The number of the metric or counter of this name, as metric_find takes it; else -1. */
int figure_find(const struct record *record, const char *name);

/* Unmeasured if the record has no such figure. */
double figure_value(const struct record *record, const char *name);

/* Why the figure covers only part of a job's ranks, in any counted run; NULL if it covers all. */
const char *figure_why_partial(const struct record *record, const char *name);

#endif
