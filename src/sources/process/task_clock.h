/*
 * The job's CPU time from perf events that every new process inherits. Unlike rusage it includes
 * processes that nobody waits for. But it also includes time that interrupts and a hypervisor
 * steal, so it serves only where rusage is known to fall short.
 */
#ifndef TIMEM_SOURCES_PROCESS_TASK_CLOCK_H
#define TIMEM_SOURCES_PROCESS_TASK_CLOCK_H

#include "job/proc_reader.h"

/* Starts zeroed. */
struct task_clock {
	int *events; /* none where perf events are not to be had */
	size_t count;
	bool is_tried;
	double used_before_s; /* by the job, before the events were opened */
	bool is_marked;
	double stolen_before_s;
};

/*
 * Counts all that timem starts from now on. This takes some 10 ms if the machine has had no such
 * event for a second.
 */
void task_clock_open(struct task_clock *clock);

/*
 * Counts threads that are running, and all that they start. Follows task_clock_open, whose event it
 * replaces, so that it does not have that wait between `used_s` and its own events.
 */
void task_clock_attach(struct task_clock *clock, const struct pid_list *threads, double used_s);

/* The first call starts counting steal time, which costs too much to do for the briefest jobs. */
void task_clock_mark(struct task_clock *clock);

/* Each gives seconds, or NaN. The second is what the whole machine has lost since the mark. */
double task_clock_read(const struct task_clock *clock);
double task_clock_stolen(const struct task_clock *clock);

void task_clock_close(struct task_clock *clock);

#endif
