/* The timeline as it is drawn: levels and rates, each over a stretch of time. */
#ifndef TIMEM_REPORT_COURSE_H
#define TIMEM_REPORT_COURSE_H

#include "metric/timeline.h"

struct stretch {
	double start_s, end_s;
	/* The highest reading of a level; for a total, its growth in a second. */
	double value[COLUMN_COUNT];
	double cores; /* busy, on average */
};

struct course {
	struct stretch *stretches; /* each starts where the one before ends */
	size_t count;
};

/* A damaged record may hold anything. What no job can have come to is unmeasured. */
static inline double plausible(double value)
{
	return value >= 0 && value < 1e24 ? value : UNMEASURED;
}

/* The same for a time, which must also fit in 64 bits of nanoseconds after any date of ours. */
static inline double plausible_seconds(double seconds)
{
	return seconds < 1e9 ? plausible(seconds) : UNMEASURED;
}

/* Merges rows, keeping their peaks, into `most` stretches or fewer. Free `stretches` afterwards. */
struct course course_of(const struct timeline *timeline, size_t most);

#endif
