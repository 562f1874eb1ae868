/*
 * Files of /proc that stay open from one scan to the next. Finding, opening and closing one costs
 * as much as reading it, and those of a busy job are read every few milliseconds.
 */
#ifndef TIMEM_JOB_FD_CACHE_H
#define TIMEM_JOB_FD_CACHE_H

#include "base/buf.h"

#include <sys/types.h>

#define FD_CACHE_MOST 48

enum proc_file {
	PROC_FILE_STAT,
	PROC_FILE_STATUS,
	PROC_FILE_IO,
	/* Of a thread. */
	PROC_FILE_SCHEDSTAT,
	PROC_FILE_CHILDREN,
};

/* Starts zeroed, and keeps nothing until fd_cache_enable. */
struct fd_cache {
	struct cached_fd {
		enum proc_file kind;
		pid_t pid, thread;
		int fd;
		bool was_read;
	} * files;
	size_t count;
	int descriptor_limit;
};

void fd_cache_enable(struct fd_cache *cache);

/* Like file_read. `thread` is 0 for a file of the process. */
int fd_cache_read(struct fd_cache *cache, struct buf *out, enum proc_file kind, pid_t pid,
		  pid_t thread);

/* Closes those that have not been read since the last call, before their pids can be reused. */
void fd_cache_close_unused(struct fd_cache *cache);

void fd_cache_free(struct fd_cache *cache);

#endif
