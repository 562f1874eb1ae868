/*
 * Each region's part of what the GPUs did. The energy between two readings goes to a region by the
 * share of that time for which some thread was in it. That costs the program nothing, and is right
 * on average for regions far shorter than the time between readings.
 *
 * The helper keeps that time for each region, except for the calls of functions. Of those the
 * shared memory has only the sum of the threads' times, which is divided by the mean number of
 * threads that timem finds in the function, when it finds any.
 */
#ifndef TIMEM_SOURCES_PRELOAD_GPU_SHARE_H
#define TIMEM_SOURCES_PRELOAD_GPU_SHARE_H

#include "sources/gpu/gpu_monitor.h"
#include "sources/preload/thread_monitor.h"

/* Starts zeroed. */
struct gpu_share {
	struct gpu_snapshot last;
	int64_t last_update;
	double shared_j; /* the estimate of the GPUs' energy at that time */
	/* One for each of the shared memory's nodes. */
	struct node_share {
		uint64_t wall_ns, shared_wall_ns; /* with the regions inside it */
		double joules, seconds; /* as if its threads took turns wherever they could */
		uint64_t occupied_ns;   /* at the last update */
		double occupied_joules; /* unmeasured for a function */
		double thread_seconds;
		uint32_t present;                         /* threads, at the last update */
		double occupied_seconds, present_seconds; /* of the updates that found any */
		bool has_energy;
		/* Of the readings through which it was open, and of those that it was near. */
		double memory_bytes, nearby_memory_bytes;
	} * nodes;
	size_t count;
};

/* Divides what is new in `snapshot` among the regions. `now` is the end of the time that it stands
 * for. */
void gpu_share_update(struct gpu_share *share, const struct preload_shm *shm,
		      const struct thread_monitor *monitor, const struct gpu_snapshot *snapshot,
		      int64_t now);

void gpu_share_fill(const struct gpu_share *share, size_t node, struct region *region);

#endif
