/*
 * One thread's monotonic clock. On x86-64 it follows the time stamp counter for up to a millisecond
 * after each true reading, which halves its cost and bounds its error whatever that counter does.
 */
#ifndef TIMEM_LIBPRELOAD_CORE_QUICK_CLOCK_H
#define TIMEM_LIBPRELOAD_CORE_QUICK_CLOCK_H

#include "libpreload/core/slow_path.h"

#include <stdint.h>

/* Starts zeroed. */
struct quick_clock {
	int64_t true_ns; /* the latest true reading */
	/* The latest at which the counter's rate was measured. */
	int64_t base_ns;
	uint64_t base_ticks;
	uint64_t valid_ticks; /* how far beyond that the rate is trusted */
	uint64_t rate;        /* nanoseconds in 2^32 ticks */
};

/* Sets the `true_ns` of a struct quick_clock. */
void quick_clock_adjust(void *opaque);

static inline int64_t quick_clock_now(struct quick_clock *clock)
{
#ifdef __x86_64__
	uint64_t ticks = __builtin_ia32_rdtsc() - clock->base_ticks;

	if (ticks < clock->valid_ticks)
		return clock->base_ns + (int64_t)(ticks * clock->rate >> 32);
#endif
	slow_path_run(quick_clock_adjust, clock);
	return clock->true_ns;
}

#endif
