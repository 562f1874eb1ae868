/* One run in progress: what the loop and the sources share. */
#ifndef TIMEM_JOB_JOB_H
#define TIMEM_JOB_JOB_H

#include "job/excluded_pids.h"
#include "job/plan.h"
#include "job/signals.h"
#include "record/record.h"

#define SOURCES_MOST 16
#define WATCHES_MOST 8

struct job;
struct source;

typedef void descriptor_handler(void *context, struct job *job);

struct job {
	const struct plan *plan;
	struct signals *signals;
	struct record *record;
	struct open_source {
		const struct source *source;
		void *state;
	} sources[SOURCES_MOST];
	size_t source_count;
	struct watch {
		int fd;
		descriptor_handler *handle;
		void *context;
	} watches[WATCHES_MOST];
	size_t watch_count;
	struct excluded_pids excluded;
	char **environment; /* the command's, if a source has set one in place of timem's own */

	pid_t command;      /* 0 before the spawn */
	int64_t start, end; /* on the monotonic clock */
	bool ended;
	bool is_concluded; /* the measurement has ended, though the command has not */
	bool tree_is_sampled;
	bool has_perf_events; /* so that one more costs little */
	enum {
		PROC_UNTRIED,
		PROC_OURS,
		PROC_UNUSABLE
	} proc;
};

/* The state of another source; NULL unless that is open. */
void *job_source_state(const struct job *job, const struct source *source);

/*
 * Has the loop call `handle` whenever `fd` is readable or closed. False if there are too many.
 * Closing the sources ends every watch.
 */
bool job_watch(struct job *job, int fd, descriptor_handler *handle, void *context);
/* For a handler that has read to the end; otherwise the loop would call it without pause. */
void job_unwatch(struct job *job, int fd);

/*
 * Waits for a signal, a watched descriptor or the deadline. Returns true for a signal. Descriptors
 * are not watched where the signalfd is -1, so their owners must then ask from time to time.
 */
bool job_wait(struct job *job, int64_t deadline, siginfo_t *info);

/* The command's variables, for cluster/environment.h. `text` starts empty, and is to be freed. */
const struct buf *job_environment(const struct job *job, struct buf *text);

/* False if /proc is missing or belongs to another pid namespace. */
bool job_has_proc(struct job *job);

/* Reaps every child that has ended. Returns true if timem still has children. */
bool job_reap(struct job *job);

/* True if the command has ended, reaped or not. Slow work checks it, to keep wall time exact. */
bool job_is_over(const struct job *job);

#endif
