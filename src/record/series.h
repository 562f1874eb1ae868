/*
 * What --repeat adds to a record. The record's metrics and counters are then the medians of the
 * counted runs, its exit is that of the last run unless that is an ignored failure, and all else is
 * that of one typical run.
 */
#ifndef TIMEM_RECORD_SERIES_H
#define TIMEM_RECORD_SERIES_H

#include "record/statistics.h"

/* The name of the warning that a series is not what was asked for. */
#define SERIES_NOTE "repeat"

struct record;

/* Zeroed in the record of a single run. */
struct series {
	struct record *runs; /* without the warm-up; none has a series of its own */
	size_t count;
	size_t counted; /* the first runs; one that failed or was interrupted would skew the rest */
	size_t typical; /* the run whose timeline, processes and so on the record shows */
	int planned, warmups;
	int stopped_by; /* the signal that asked timem to stop, or 0 */
};

/* Rebuilds the record from its runs, keeping its series and its warnings. */
void series_conclude(struct record *record);

/* The run that a record has its exit from; for a single run, the record itself. */
const struct record *series_last_run(const struct record *record);

/* How many of the counted runs failed, which only --ignore-failure allows. */
size_t series_ignored_failures(const struct series *series);

/* Of one figure, by its name, over the counted runs. A single run counts as a series of one. */
struct statistics series_statistics(const struct record *record, const char *name);

void series_free(struct series *series);

#endif
