/* For the vendors' libraries, which keep records back until they are told to flush them. */
#ifndef TIMEM_LIBPRELOAD_MODULES_KERNELS_BATCHES_H
#define TIMEM_LIBPRELOAD_MODULES_KERNELS_BATCHES_H

#include "base/util.h"

#include <pthread.h>

struct batches {
	void (*flush)(bool is_last);
	_Atomic pid_t owner; /* the process that started it; 0 once it has stopped */
	pthread_mutex_t flushing;
};

/* Starts a thread that flushes ten times a second, so that a crash loses little. */
void batches_start(struct batches *batches, void (*flush)(bool is_last));

/* Flushes for the last time. Does nothing in the child of a fork, or if called again. */
void batches_stop(struct batches *batches);

#endif
