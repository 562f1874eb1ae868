/* One counted event in the record. */
#ifndef TIMEM_RECORD_COUNTER_H
#define TIMEM_RECORD_COUNTER_H

#include "record/metric.h"

#define COUNTER_NAME_SIZE 256

/* What is counted when no event is asked for. */
#define COUNTER_CYCLES "PAPI_TOT_CYC"
#define COUNTER_INSTRUCTIONS "PAPI_TOT_INS"

struct counter {
	char name[COUNTER_NAME_SIZE]; /* as typed */
	double value;                 /* if unmeasured, the reason is the note of this name */
	double coverage;              /* the share of the time for which it really counted */
	bool user_only;
};

/* The part of a counter that falls to one rank, thread or region. */
struct count {
	double value, coverage;
};

#define COVERAGE_DECIMALS 4

/* `counts` is NULL where none was measured. */
static inline struct count count_at(const struct count *counts, size_t index)
{
	return counts ? counts[index] : (struct count){ UNMEASURED, 0 };
}

/* A sum has the coverage of its least covered part. */
static inline void count_add(struct count *sum, struct count more)
{
	if (!measured(more.value))
		return;
	sum->coverage = measured(sum->value) ? MIN(sum->coverage, more.coverage) : more.coverage;
	sum->value = fold(FOLD_SUM, sum->value, more.value);
}

/* True if the coverage would not be rounded to 100.0%. */
static inline bool counter_is_partial(const struct counter *counter)
{
	return counter->coverage < 0.9995;
}

#endif
