/*
 * The resource usage of processes that timem has not reaped.
 *
 * A process's figures pass to whoever waits for it, and so reach timem in the end. Two kinds do
 * not: those still running, and those that nobody waits for because their parent ignores SIGCHLD.
 * The first are added as they stand, and the second as they were last seen.
 */
#ifndef TIMEM_SOURCES_PROCESS_UNREAPED_USAGE_H
#define TIMEM_SOURCES_PROCESS_UNREAPED_USAGE_H

#include "record/metric.h"
#include "sources/process/tree.h"

/* Indexed by metric; only those that add up over processes are used. */
struct usage {
	double of[METRIC_COUNT];
};

/* Starts zeroed. */
struct unreaped_usage {
	struct usage unwaited; /* of ended processes that nobody waited for */
	struct usage baseline; /* what an attached tree had used before timem came */
	struct usage highest;  /* the largest totals so far */
	double ended_own_cpu_s, baseline_own_cpu_s;
	double missing_cpu_s; /* part of the total that was seen once, and has not been collected */
	uint64_t ended_own_faults;
	/* Page faults that no sample saw a process make: in all, and between the last two scans. */
	uint64_t unseen_faults, fresh_unseen_faults;
	bool saw_unwaited; /* or a parent that ignores SIGCHLD */
};

/* Call after each scan. `reaped` holds the metrics of the processes that timem has reaped. */
void unreaped_update(struct unreaped_usage *unreaped, struct tree *tree, const double *reaped);

/* True for the metrics that unreaped_update adds up. */
bool unreaped_sums(enum metric metric);

/* Takes note of a process that will not be seen again. */
void unreaped_add_ended(struct unreaped_usage *unreaped, const struct process *process);

/* Makes the totals count from now. */
void unreaped_set_baseline(struct unreaped_usage *unreaped, const struct tree *tree);

#endif
