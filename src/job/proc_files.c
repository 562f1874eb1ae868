#include "config.h"

#include "job/proc_files.h"

#include "base/file.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/resource.h>
#include <unistd.h>

/*
 * An open file holds a page of the kernel's memory. So beyond the first few, only stat is kept, of
 * processes that are read again and again.
 */
#define FEW_DESCRIPTORS 60
#define MOST_DESCRIPTORS 2200
#define MANY_READS 3
/* Left for everything else that timem opens. */
#define SPARE_DESCRIPTORS 64

static bool is_worth_keeping(struct proc_files *files, enum proc_file kind, int fd)
{
	static int limit = -1;
	struct rlimit allowed = { 0 };

	if (limit < 0) {
		getrlimit(RLIMIT_NOFILE, &allowed);
		limit = (int)MIN(excess(allowed.rlim_cur, SPARE_DESCRIPTORS), MOST_DESCRIPTORS);
	}
	return fd < limit && (fd < FEW_DESCRIPTORS ||
			      (kind == PROC_FILE_STAT && ++files->stat_reads >= MANY_READS));
}

static int open_file(enum proc_file kind, pid_t pid, pid_t thread)
{
	static const char *const names[] = {
		[PROC_FILE_STAT] = "stat",
		[PROC_FILE_STATUS] = "status",
		[PROC_FILE_IO] = "io",
		[PROC_FILE_SCHEDSTAT] = "schedstat",
		[PROC_FILE_CHILDREN] = "children",
	};
	char path[64];

	if (kind == PROC_FILE_SCHEDSTAT || kind == PROC_FILE_CHILDREN)
		snprintf(path, sizeof(path), "/proc/%d/task/%d/%s", pid, thread, names[kind]);
	else
		snprintf(path, sizeof(path), "/proc/%d/%s", thread, names[kind]);
	return open(path, O_RDONLY | O_CLOEXEC);
}

int proc_files_read(struct proc_files *files, struct buf *out, enum proc_file kind, pid_t pid,
		    pid_t thread)
{
	int *kept = files && thread == pid ? &files->fd_plus_one[kind] : NULL;
	bool one_piece = kind != PROC_FILE_CHILDREN;

	if (kept && *kept)
		return file_read_again(out, *kept - 1, one_piece);
	buf_truncate(out, 0);
	int fd = open_file(kind, pid, thread);
	if (fd < 0)
		return -1;
	int result = file_read_again(out, fd, one_piece), cause = errno;
	if (result == 0 && kept && is_worth_keeping(files, kind, fd))
		*kept = fd + 1;
	else
		close(fd);
	errno = cause;
	return result;
}

void proc_files_close(struct proc_files *files)
{
	for (int kind = 0; kind < PROC_FILE_KINDS; kind++)
		if (files->fd_plus_one[kind])
			close(files->fd_plus_one[kind] - 1);
	*files = (struct proc_files){ 0 };
}
