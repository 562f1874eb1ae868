/* The job's running processes: one scan, and the totals and peaks that scans keep up to date. */
#ifndef TIMEM_SOURCES_PROCESS_TREE_MONITOR_H
#define TIMEM_SOURCES_PROCESS_TREE_MONITOR_H

#include "base/clock.h"
#include "job/job.h"
#include "sources/process/program_histories.h"
#include "sources/process/task_clock.h"
#include "sources/process/tree_memory.h"

struct tree_monitor {
	const struct job *job;
	const double *reaped; /* the metrics of the processes that timem has reaped */
	bool lists_costs, keeps_histories;
	uint64_t listed;
	struct process_log log;
	struct error why_no_log;
	struct program_histories programs;
	struct tree tree;
	struct unreaped_usage unreaped;
	struct tree_memory memory;

	uint64_t processes, threads; /* running at the last scan */
	uint64_t peak_processes, peak_threads, virtual_peak;
	uint64_t most_processes; /* that can have lived at once */
	uint64_t born;           /* that scans have found, beside the command */
	bool saw_running;        /* some scan came before the job's end */
	bool several;            /* there has been more than one process */
	bool changed;            /* notably, since the owner last cleared this */
};

void tree_monitor_init(struct tree_monitor *monitor, const struct job *job);
/* Starts from the processes in the table. With `has_past`, their use so far is left out. */
void tree_monitor_begin(struct tree_monitor *monitor, int64_t start, bool has_past);

/* `before` is a reading of the machine's memory from just now, which need not be known. */
void tree_monitor_scan(struct tree_monitor *monitor, enum scan_depth depth,
		       const struct machine_memory *before);

/* The job's CPU time at the last scan, in seconds. */
static inline double tree_monitor_cpu(const struct tree_monitor *monitor)
{
	return monitor->unreaped.highest.of[METRIC_USER] + monitor->unreaped.highest.of[METRIC_SYS];
}

/* The same, with what its processes' clocks have added since. */
static inline double tree_monitor_cpu_now(struct tree_monitor *monitor)
{
	return tree_monitor_cpu(monitor) + to_seconds(tree_cpu_ahead(&monitor->tree));
}

/* After the last scan: estimates what was not measured, and notes the limits of each figure. */
void tree_finalize(struct tree_monitor *monitor, const struct task_clock *clock);

void tree_monitor_free(struct tree_monitor *monitor);

#endif
