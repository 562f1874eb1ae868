/*
 * The CPU time of everything that timem starts from now on, from a perf event that every process
 * inherits. Unlike rusage it includes processes that nobody waits for. But it also includes time
 * that a hypervisor steals, so it serves only where rusage is known to fall short.
 */
#ifndef TIMEM_TREE_TASK_CLOCK_H
#define TIMEM_TREE_TASK_CLOCK_H

/* A descriptor, or -1 where perf events are not to be had. */
int task_clock_open(void);

/* Seconds, or NaN. */
double task_clock_read(int fd);

#endif
