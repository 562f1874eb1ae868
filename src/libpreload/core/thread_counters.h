/* One thread's own counters. timem has put what to count on the board. */
#ifndef TIMEM_LIBPRELOAD_CORE_THREAD_COUNTERS_H
#define TIMEM_LIBPRELOAD_CORE_THREAD_COUNTERS_H

#include "libpreload/core/shm.h"

/* Starts zeroed. */
struct thread_counters {
	unsigned count; /* all that the board lists, or none */
	int fds[SHM_COUNTERS];
	uint64_t ids[SHM_COUNTERS];
};

/* For the calling thread. */
void thread_counters_open(struct thread_counters *counters);
/* Sets the counts and `has_counts`. Any thread of the process may call it. */
void thread_counters_read(const struct thread_counters *counters, struct shm_reading *reading);
void thread_counters_close(struct thread_counters *counters);

#endif
