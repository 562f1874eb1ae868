/* One run in progress: what the loop and the sources share. */
#ifndef TIMEM_JOB_JOB_H
#define TIMEM_JOB_JOB_H

#include "job/excluded_pids.h"
#include "job/plan.h"
#include "job/signals.h"
#include "record/record.h"

struct event;
struct gpu_monitor;
struct counter_set;
struct sources;

struct job {
	const struct plan *plan;
	struct signals *signals;
	struct record *record;
	struct sources *sources;
	struct excluded_pids excluded;
	/* What one source sets for others, or for the spawn; NULL otherwise. */
	char **environment; /* the command's, in place of timem's own */
	const struct counter_set *set;
	const struct event *events; /* one for each of the record's counters */
	const struct gpu_monitor *gpus;

	pid_t command;      /* 0 before the spawn */
	int64_t start, end; /* on the monotonic clock */
	bool ended;
	bool is_concluded; /* the measurement has ended, though the command has not */
	bool tree_is_sampled;
	enum {
		PROC_UNTRIED,
		PROC_OURS,
		PROC_UNUSABLE
	} proc;
};

/* False if /proc is missing or belongs to another pid namespace. */
bool job_has_proc(struct job *job);

/* Reaps every child that has ended. Returns true if timem still has children. */
bool job_reap(struct job *job);

/* True if the command has ended, reaped or not. Long work asks, so as not to stretch wall time. */
bool job_is_over(const struct job *job);

#endif
