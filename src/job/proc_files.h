/*
 * A process's files under /proc, kept open from one scan to the next. Finding, opening and closing
 * one costs more than reading it.
 */
#ifndef TIMEM_JOB_PROC_FILES_H
#define TIMEM_JOB_PROC_FILES_H

#include "base/buf.h"

#include <sys/types.h>

enum proc_file {
	PROC_FILE_STAT,
	PROC_FILE_STATUS,
	PROC_FILE_IO,
	PROC_FILE_SCHEDSTAT,
	PROC_FILE_CHILDREN,
	PROC_FILE_KINDS
};

/* Starts zeroed. */
struct proc_files {
	int fd_plus_one[PROC_FILE_KINDS];
	unsigned stat_reads;
};

/*
 * Like file_read, for a file of `thread` in process `pid`. Only those of the main thread are kept,
 * and none if `files` is NULL.
 */
int proc_files_read(struct proc_files *files, struct buf *out, enum proc_file kind, pid_t pid,
		    pid_t thread);

void proc_files_close(struct proc_files *files);

#endif
