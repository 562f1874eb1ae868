#include "config.h"

#include "libpreload/core/quick_clock.h"

#include "base/clock.h"
#include "base/util.h"

#define SHORTEST_BASELINE (50 * MICROSECOND)
#define LONGEST_ESTIMATE MILLISECOND
/* A reading that took longer was interrupted, and would spoil the rate. */
#define LONGEST_READING_TICKS 4000

void quick_clock_adjust(void *opaque)
{
	struct quick_clock *clock = opaque;

#ifdef __x86_64__
	uint64_t before = __builtin_ia32_rdtsc();
	clock->true_ns = clock_now();
	uint64_t reading = __builtin_ia32_rdtsc() - before, now = before + reading / 2;
	uint64_t ticks = now - clock->base_ticks;
	int64_t ns = clock->true_ns - clock->base_ns;

	if (reading > LONGEST_READING_TICKS || ns < SHORTEST_BASELINE)
		return;
	if (clock->base_ns > 0 && (int64_t)ticks > 0) {
		double ns_per_tick = (double)ns / (double)ticks;
		clock->rate = (uint64_t)(ns_per_tick * 0x1p32);
		clock->valid_ticks =
			(uint64_t)((double)MIN(2 * ns, LONGEST_ESTIMATE) / ns_per_tick);
	}
	clock->base_ns = clock->true_ns;
	clock->base_ticks = now;
#else
	clock->true_ns = clock_now();
#endif
}
