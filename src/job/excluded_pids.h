/*
 * Processes below timem that are no part of the job: its side processes, and children that it had
 * from the start, such as the `cat` of `timem cmd 2> >(cat)`. They are never counted or signalled.
 */
#ifndef TIMEM_JOB_EXCLUDED_PIDS_H
#define TIMEM_JOB_EXCLUDED_PIDS_H

#include "base/util.h"

#include <sys/types.h>

struct excluded_pid {
	pid_t pid;
	uint64_t start_ticks; /* 0 for a child of timem, whose pid cannot be reused unnoticed */
	bool reaped;
	int wait_status;
};

struct excluded_pids {
	struct excluded_pid *list;
	size_t count;
	bool unknown; /* there are some, but no /proc to name them */
};

/* Adds the children that timem has now, and their descendants. Call before any spawn. */
void excluded_pids_add_inherited(struct excluded_pids *excluded);
bool excluded_pids_add(struct excluded_pids *excluded, pid_t pid, uint64_t start_ticks);

/* The entry for this pid, reaped or not, or NULL. */
struct excluded_pid *excluded_pids_find(const struct excluded_pids *excluded, pid_t pid);
/* True if the process that has this pid now is excluded, and not just one that had it before. */
bool excluded_pids_has(const struct excluded_pids *excluded, pid_t pid);

#endif
