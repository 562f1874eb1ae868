/* From a series of readings of one GPU to its peaks, means and energy. */
#ifndef TIMEM_SOURCES_GPU_GPU_STATS_H
#define TIMEM_SOURCES_GPU_GPU_STATS_H

#include "abi/gpu_shm.h"
#include "record/gpu.h"

struct gpu_reading {
	int64_t time;
	double level[GPU_LEVEL_COUNT];
	uint64_t energy_ticks;
	double joules_per_tick; /* 0 if the counter was not read */
	bool may_wrap;          /* the counter may have only 32 bits */
};

/* A reading in which nothing is measured yet. */
struct gpu_reading gpu_stats_blank_reading(void);

void gpu_stats_add(struct gpu_stats *stats, const struct gpu_reading *reading);

/* False if unmeasured, or so absurd that a stray write to the shared memory must have caused it. */
static inline bool gpu_stats_is_plausible(double value)
{
	return value >= 0 && value < 1e18;
}

/* Each is UNMEASURED without a reading. The mean is over time, not over readings. */
double gpu_stats_peak(const struct gpu_level *level);
double gpu_stats_mean(const struct gpu_level *level);

/* True if the energy counter has risen; a GPU that has none gives a constant instead. */
bool gpu_stats_has_counter(const struct gpu_stats *stats);

/* The integral of power over the time that the counter's readings do not span. */
double gpu_stats_uncounted(const struct gpu_stats *stats);

/* By the counter as far as that goes, and otherwise by integrating power. */
double gpu_stats_energy(const struct gpu_stats *stats);

/* From the power readings, or else from the counter. */
double gpu_stats_mean_power(const struct gpu_stats *stats);

#endif
