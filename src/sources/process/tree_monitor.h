/* The job's running processes, and the policy on when to scan them and recount their memory. */
#ifndef TIMEM_SOURCES_PROCESS_TREE_MONITOR_H
#define TIMEM_SOURCES_PROCESS_TREE_MONITOR_H

#include "job/cpu_budget.h"
#include "job/job.h"
#include "sources/process/memory.h"
#include "sources/process/task_clock.h"
#include "sources/process/unreaped_usage.h"

struct tree_monitor {
	struct tree tree;
	struct memory memory;
	struct unreaped_usage unreaped;

	uint64_t processes, threads; /* running at the last scan */
	bool saw_running;            /* some scan came before the job's end */
	bool several;                /* there has been more than one process */
	bool changed;                /* the last sample found a notable change */
	uint64_t peak, virtual_peak;
	uint64_t upper_bound; /* the most that the tree may have held between recounts */

	uint64_t plain_sum; /* the highest plain sum */
	/* The most that processes may have touched between two samples, and the level with that. */
	uint64_t unseen_bytes, unseen_bound;

	struct cpu_budget recounts;
	int64_t recount_cost, recount_ended;
	int64_t spent_on_recounts;
};

void tree_monitor_init(struct tree_monitor *monitor, struct job *job);
/* Starts from the command. With --pid, what its tree has used so far is left out from here on. */
void tree_monitor_begin(struct tree_monitor *monitor, struct job *job);

/* One scan, with its bookkeeping. Returns true if it was quick enough to be a snapshot. */
bool tree_monitor_scan(struct tree_monitor *monitor, struct job *job);

/* Scans as often as it takes. Returns the tree's highest known memory since the last sample. */
uint64_t tree_monitor_sample(struct tree_monitor *monitor, struct job *job);

/* Adds a process that will not be seen again to the record's lists. */
void tree_monitor_add_cost(const struct job *job, const struct process *process);

/* After the last scan: estimates what was not measured, and notes the limits of each figure. */
void tree_finalize(const struct tree_monitor *monitor, struct job *job,
		   const struct task_clock *clock);

/* True if two sizes are far enough apart to matter. */
bool sizes_differ(uint64_t a, uint64_t b);

#endif
