/* What reports say of a counter. That goes by its name, which a saved record has too. */
#ifndef TIMEM_OUTPUT_VIEW_COUNTERS_H
#define TIMEM_OUTPUT_VIEW_COUNTERS_H

#include "base/buf.h"
#include "base/units.h"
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

/* True if it counts nanoseconds. */
bool counter_is_clock(const char *name);

/* The value of a measured counter. */
struct quantity counter_figure(const struct counter *counter);

/* Its ratio, its mode, and the coverage of `least_covered`, which is itself unless two share a
 * line. */
void counter_details(struct buf *text, const struct record *record, const struct counter *counter,
		     const struct counter *least_covered);

#endif
