/* The ratios that people work out from counters. They go by names, which a saved record has too. */
#ifndef TIMEM_OUTPUT_VIEW_RATIOS_H
#define TIMEM_OUTPUT_VIEW_RATIOS_H

#include "base/event_name.h"
#include "record/record.h"

struct ratio {
	enum {
		RATIO_NONE,
		RATIO_PER_CYCLE,
		RATIO_MISS_RATE,
		RATIO_FLOPS
	} kind;
	double value;
	const struct counter *whole; /* the divisor, unless that is the wall time */
};

/* The ratio with this counter on top, if the record has a divisor counted in the same mode. */
struct ratio ratio_of(const struct record *record, const struct counter *counter);

/* The generic event that a counter's name stands for, in any of its spellings. */
bool ratio_generic_code(const char *name, struct event_code *code);

#endif
