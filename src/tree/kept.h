/*
 * Files of /proc that stay open from one scan to the next. Finding, opening and closing one costs
 * as much as reading it, and a compiler's are read every few milliseconds.
 */
#ifndef TIMEM_TREE_KEPT_H
#define TIMEM_TREE_KEPT_H

#include "base/buf.h"

#include <sys/types.h>

#define KEPT_MOST 48

enum kept_kind {
	KEPT_STAT,
	KEPT_STATUS,
	KEPT_IO,
	/* Of a thread. */
	KEPT_SCHEDSTAT,
	KEPT_CHILDREN,
};

/* Starts zeroed, and keeps nothing until kept_allow. */
struct kept {
	struct kept_file {
		enum kept_kind kind;
		pid_t pid, thread;
		int fd;
		bool was_read;
	} * files;
	size_t count;
	int descriptor_limit;
};

void kept_allow(struct kept *kept);

/* Like file_read. `thread` is 0 for a file of the process. */
int kept_read(struct kept *kept, struct buf *out, enum kept_kind kind, pid_t pid, pid_t thread);

/* Closes those that have not been read since the last call, before their pids can be reused. */
void kept_sweep(struct kept *kept);

void kept_free(struct kept *kept);

#endif
