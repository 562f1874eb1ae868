#include "config.h"

#include "tree/kept.h"

#include "base/file.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <unistd.h>

/* Left for everything else that timem opens. */
#define SPARE_DESCRIPTORS 64

void kept_allow(struct kept *kept)
{
	struct rlimit limit;

	if (kept->files || !(kept->files = calloc(KEPT_MOST, sizeof(*kept->files))))
		return;
	if (getrlimit(RLIMIT_NOFILE, &limit) == 0)
		kept->descriptor_limit =
			(int)excess(MIN(limit.rlim_cur, INT_MAX), SPARE_DESCRIPTORS);
}

static int open_file(const struct kept_file *file)
{
	static const char *const names[] = {
		[KEPT_STAT] = "stat",           [KEPT_STATUS] = "status",     [KEPT_IO] = "io",
		[KEPT_SCHEDSTAT] = "schedstat", [KEPT_CHILDREN] = "children",
	};
	char path[64];

	if (file->thread)
		snprintf(path, sizeof(path), "/proc/%d/task/%d/%s", file->pid, file->thread,
			 names[file->kind]);
	else
		snprintf(path, sizeof(path), "/proc/%d/%s", file->pid, names[file->kind]);
	return open(path, O_RDONLY | O_CLOEXEC);
}

static int read_file(struct buf *out, const struct kept_file *file)
{
	return file_read_again(out, file->fd, file->kind != KEPT_CHILDREN);
}

static void drop(struct kept *kept, struct kept_file *file)
{
	close(file->fd);
	*file = kept->files[--kept->count];
}

int kept_read(struct kept *kept, struct buf *out, enum kept_kind kind, pid_t pid, pid_t thread)
{
	struct kept_file fresh = { kind, pid, thread, .was_read = true };

	for (size_t i = 0; i < kept->count; i++) {
		struct kept_file *file = &kept->files[i];
		if (file->kind != kind || file->pid != pid || file->thread != thread)
			continue;
		file->was_read = true;
		if (read_file(out, file) == 0)
			return 0;
		/* Its process has gone, but another may have the pid now. */
		drop(kept, file);
		break;
	}
	buf_truncate(out, 0);
	if ((fresh.fd = open_file(&fresh)) < 0)
		return -1;
	int result = read_file(out, &fresh), cause = errno;
	if (result == 0 && kept->count < KEPT_MOST && fresh.fd < kept->descriptor_limit)
		kept->files[kept->count++] = fresh;
	else
		close(fresh.fd);
	errno = cause;
	return result;
}

void kept_sweep(struct kept *kept)
{
	for (size_t i = kept->count; i-- > 0;) {
		if (kept->files[i].was_read)
			kept->files[i].was_read = false;
		else
			drop(kept, &kept->files[i]);
	}
}

void kept_free(struct kept *kept)
{
	while (kept->count > 0)
		drop(kept, kept->files);
	free(kept->files);
}
