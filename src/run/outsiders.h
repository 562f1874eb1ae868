/*
 * Processes below timem that are no part of the job: its side processes, and children that it had
 * from the start, such as the `cat` of `timem cmd 2> >(cat)`. They are never counted or signalled.
 */
#ifndef TIMEM_RUN_OUTSIDERS_H
#define TIMEM_RUN_OUTSIDERS_H

#include "base/util.h"

#include <sys/types.h>

struct outsider {
	pid_t pid;
	uint64_t start_ticks; /* 0 for a child of timem, whose pid cannot be reused unnoticed */
	bool reaped;
	int wait_status;
};

struct outsiders {
	struct outsider *list;
	size_t count;
	bool unknown; /* there are some, but no /proc to name them */
};

/* Notes the children that timem has now, and their descendants. Call before any spawn. */
void outsiders_note_inherited(struct outsiders *outsiders);
bool outsiders_add(struct outsiders *outsiders, pid_t pid, uint64_t start_ticks);

/* The entry for this pid, reaped or not, or NULL. */
struct outsider *outsiders_find(const struct outsiders *outsiders, pid_t pid);
/* True if the process that has this pid now is an outsider. */
bool outsiders_has(const struct outsiders *outsiders, pid_t pid);

#endif
