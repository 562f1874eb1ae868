/* What to run and what to measure: all that run/ and sources/ know of the options. */
#ifndef TIMEM_JOB_PLAN_H
#define TIMEM_JOB_PLAN_H

#include "base/util.h"
#include "record/preload_data.h"
#include "record/tags.h"

#include <signal.h>
#include <sys/types.h>

struct plan {
	char *const *argv;   /* what to execute; NULL when `attach` is set */
	const char *program; /* the file of argv[0]; or NULL, to search PATH for it */
	pid_t attach;        /* a running process to watch instead, or 0 */
	unsigned needs;      /* enum need */
	struct tags tags;
	/* The command's stdin, stdout and stderr, with -1 for timem's own; NULL for all three. */
	const int *streams;

	int64_t sample_delay;
	int64_t sample_interval; /* 0: follow the job, within a budget */
	bool sampling;
	bool watched;    /* someone follows the run, so a sample is due every second */
	bool by_process; /* spend more, to catch short processes */
	size_t timeline_rows;
	struct node_roster *node_roster; /* if the command is one of several ranks; or NULL */

	int64_t timeout; /* or 0 */
	int64_t kill_after;
	sigset_t forward; /* the signals to pass on when a process sends them */

	char **events; /* as typed; none means the default counters */
	size_t event_count;
	bool wait_for_gpu; /* --gpu */

	int profile_hz; /* for NEED_PROFILE */

	unsigned modules; /* of --preload, a bit for each */
	char *components[COMPONENTS_MOST];
	size_t component_count;
	char **patterns; /* of --functions */
	size_t pattern_count;
	bool starts_paused;
	bool region_cpu; /* functions get CPU time too */
	bool for_trace;  /* keep single visits to regions, and many launches of kernels */
};

/* False if calls of functions take the helper's fast path, which reads only the wall clock. */
static inline bool plan_reads_all_in_calls(const struct plan *plan)
{
	return plan->region_cpu || plan->event_count > 0 || plan->component_count > 0;
}

#endif
