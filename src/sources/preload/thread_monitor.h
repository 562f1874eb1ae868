/*
 * Samples the threads that the helper has listed, through /proc. A thread that is killed cannot
 * take its own last reading, so timem's latest sample is used instead.
 */
#ifndef TIMEM_SOURCES_PRELOAD_THREAD_MONITOR_H
#define TIMEM_SOURCES_PRELOAD_THREAD_MONITOR_H

#include "abi/preload_shm.h"
#include "base/buf.h"

#include <sys/types.h>

/* Starts zeroed. */
struct thread_monitor {
	/* Indexed like preload_shm.threads. */
	struct thread_sample {
		int64_t wall_ns, cpu_ns;
		char name[16]; /* empty if it was never read */
		bool gone;
		bool exact; /* it was read after the thread's end */
	} * samples;
	size_t count;
	struct buf text;
};

/* Samples the running threads, or only those of the zombie `ended`. False if there were none. */
bool thread_monitor_sample(struct thread_monitor *monitor, const struct preload_shm *shm,
			   pid_t ended);

/* A thread's latest reading, whether the helper took it or the monitor. */
struct shm_reading thread_monitor_latest(const struct thread_monitor *monitor,
					 const struct shm_thread *slot, size_t index);

void thread_monitor_free(struct thread_monitor *monitor);

#endif
