/* The timeline as it is drawn: levels and rates, each over a bucket of time. */
#ifndef TIMEM_OUTPUT_VIEW_RESAMPLED_TIMELINE_H
#define TIMEM_OUTPUT_VIEW_RESAMPLED_TIMELINE_H

#include "record/timeline.h"

struct bucket {
	double start_s, end_s;
	/* The highest reading of a level; for a total, its growth in a second. */
	double value[COLUMN_COUNT];
	double cores; /* busy, on average */
};

struct resampled_timeline {
	struct bucket *buckets; /* each starts where the one before ends */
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
	return seconds < LONGEST_RUN_S ? plausible(seconds) : UNMEASURED;
}

/* Merges rows, keeping their peaks, into `most` buckets or fewer. Free `buckets` afterwards. */
struct resampled_timeline timeline_resample(const struct timeline *timeline, size_t most);

#endif
