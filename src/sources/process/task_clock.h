/*
 * The CPU time of everything that timem starts from now on, from a perf event that every process
 * inherits. Unlike rusage it includes processes that nobody waits for. But it also includes time
 * that interrupts and a hypervisor steal, so it serves only where rusage is known to fall short.
 */
#ifndef TIMEM_SOURCES_PROCESS_TASK_CLOCK_H
#define TIMEM_SOURCES_PROCESS_TASK_CLOCK_H

#include <stdbool.h>

struct task_clock {
	int fd; /* -1 where perf events are not to be had */
	bool is_marked;
	double stolen_before_s;
};

void task_clock_open(struct task_clock *clock);

/* The first call starts counting steal time, which costs too much to do for the briefest jobs. */
void task_clock_mark(struct task_clock *clock);

/* Each gives seconds, or NaN. The second is what the whole machine has lost since the mark. */
double task_clock_read(const struct task_clock *clock);
double task_clock_stolen(const struct task_clock *clock);

#endif
