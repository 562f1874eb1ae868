/* Times are signed nanoseconds. */
#ifndef TIMEM_BASE_CLOCK_H
#define TIMEM_BASE_CLOCK_H

#include <stdint.h>
#include <time.h>

#define MICROSECOND INT64_C(1000)
#define MILLISECOND INT64_C(1000000)
#define SECOND INT64_C(1000000000)
#define NEVER INT64_MAX

/* -1 if the clock cannot be read. */
static inline int64_t clock_read(clockid_t clock)
{
	struct timespec now;
	return clock_gettime(clock, &now) == 0 ? now.tv_sec * SECOND + now.tv_nsec : -1;
}

static inline int64_t clock_now(void)
{
	return clock_read(CLOCK_MONOTONIC);
}

/* The CPU time that the calling thread has used. */
static inline int64_t clock_own_cpu(void)
{
	return clock_read(CLOCK_THREAD_CPUTIME_ID);
}

static inline double to_seconds(int64_t ns)
{
	return (double)ns / (double)SECOND;
}

/* The time left until a deadline on the monotonic clock; zero once it has passed. */
static inline struct timespec time_until(int64_t deadline)
{
	int64_t left = deadline - clock_now();
	if (left < 0)
		left = 0;
	return (struct timespec){ .tv_sec = left / SECOND, .tv_nsec = left % SECOND };
}

#endif
