/* One thread's perf events. timem lists the events to count in the shared memory. */
#ifndef TIMEM_LIBPRELOAD_CORE_THREAD_COUNTERS_H
#define TIMEM_LIBPRELOAD_CORE_THREAD_COUNTERS_H

#include "libpreload/core/shm.h"

/* Starts zeroed. */
struct thread_counters {
	unsigned count; /* all of those events, or none */
	int fds[SHM_COUNTERS];
	uint64_t ids[SHM_COUNTERS];
};

/* For the calling thread. */
void thread_counters_open(struct thread_counters *counters);
/* Sets the counts and `has_counts`. Any thread of the process may call it. */
void thread_counters_read(const struct thread_counters *counters, struct shm_reading *reading);
void thread_counters_close(struct thread_counters *counters);

#endif
