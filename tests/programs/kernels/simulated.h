/* Between a simulated job, the runtime that it calls, and the stand-in for a tracing library. */
#ifndef TIMEM_TESTS_SIMULATED_H
#define TIMEM_TESTS_SIMULATED_H

#include <stdint.h>
#include <stdlib.h>
#include <time.h>

/* Lengths of work whose timing fails, and of work that still runs at exit. */
#define UNTIMED 0
#define ENDLESS (-1)

struct work {
	enum {
		WORK_KERNEL,
		WORK_TO_DEVICE,
		WORK_TO_HOST,
		WORK_ON_DEVICE,
		WORK_TO_PEER,
		WORK_FILL,
		WORK_PAUSE,
		WORK_RESUME,
		WORK_DROP,        /* the library loses `count` records */
		WORK_AWAIT_FLUSH, /* returns once the tool has been given all that was finished */
	} what;
	const char *name;
	int device;
	int count; /* of kernels for the one call, as in a graph */
	uint64_t bytes;
	int64_t ns;
};

void runtime_start(void);
void runtime_submit(const struct work *work);

/* A tracing library sets it. */
extern void (*runtime_tracer)(const struct work *work);

/* A number from the environment, through which the tests steer the stand-ins. */
static inline long setting(const char *name, long otherwise)
{
	const char *value = getenv(name);

	return value ? strtol(value, NULL, 10) : otherwise;
}

/* Far from CLOCK_MONOTONIC, like the vendors' clocks. */
static inline uint64_t device_clock(void)
{
	struct timespec now;

	clock_gettime(CLOCK_REALTIME, &now);
	return now.tv_sec * UINT64_C(1000000000) + now.tv_nsec;
}

#endif
