/* One run in progress: what the loop and the sources share. */
#ifndef TIMEM_RUN_JOB_H
#define TIMEM_RUN_JOB_H

#include "metric/record.h"
#include "run/outsiders.h"
#include "run/plan.h"
#include "run/signals.h"

struct event;
struct gpu_watch;
struct panel;
struct sources;

struct job {
	const struct plan *plan;
	struct signals *signals;
	struct record *record;
	struct sources *sources;
	struct outsiders outsiders;
	/* What one source sets for others, or for the spawn; NULL otherwise. */
	char **environment; /* the command's, in place of timem's own */
	const struct panel *panel;
	const struct event *events; /* one for each of the record's counters */
	const struct gpu_watch *gpus;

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
