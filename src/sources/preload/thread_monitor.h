/*
 * Following the board's threads from outside. A thread that is killed cannot take its own last
 * reading, so timem's latest stands in for it.
 */
#ifndef TIMEM_SOURCES_PRELOAD_THREAD_MONITOR_H
#define TIMEM_SOURCES_PRELOAD_THREAD_MONITOR_H

#include "abi/preload_shm.h"
#include "base/buf.h"

#include <sys/types.h>

/* Starts zeroed. */
struct thread_monitor {
	/* One for each of the board's slots. */
	struct thread_sample {
		int64_t wall_ns, cpu_ns;
		char name[16]; /* empty if it was never read */
		bool gone;
		bool exact; /* it was read after the thread's end */
	} * samples;
	size_t count;
	struct buf text;
};

/* Looks at the running threads, or only at those of the zombie `ended`. False if it saw none. */
bool thread_monitor_sample(struct thread_monitor *monitor, const struct preload_shm *shm,
			   pid_t ended);

/* The latest that is known of a thread, from any side. */
struct shm_reading thread_monitor_latest(const struct thread_monitor *monitor,
					 const struct shm_thread *slot, size_t index);

void thread_monitor_free(struct thread_monitor *monitor);

#endif
