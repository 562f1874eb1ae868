#include "config.h"

#include "job/fd_cache.h"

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

void fd_cache_enable(struct fd_cache *cache)
{
	struct rlimit limit;

	if (cache->files || !(cache->files = calloc(FD_CACHE_MOST, sizeof(*cache->files))))
		return;
	if (getrlimit(RLIMIT_NOFILE, &limit) == 0)
		cache->descriptor_limit =
			(int)excess(MIN(limit.rlim_cur, INT_MAX), SPARE_DESCRIPTORS);
}

static int open_file(const struct cached_fd *file)
{
	static const char *const names[] = {
		[PROC_FILE_STAT] = "stat",
		[PROC_FILE_STATUS] = "status",
		[PROC_FILE_IO] = "io",
		[PROC_FILE_SCHEDSTAT] = "schedstat",
		[PROC_FILE_CHILDREN] = "children",
	};
	char path[64];

	if (file->thread)
		snprintf(path, sizeof(path), "/proc/%d/task/%d/%s", file->pid, file->thread,
			 names[file->kind]);
	else
		snprintf(path, sizeof(path), "/proc/%d/%s", file->pid, names[file->kind]);
	return open(path, O_RDONLY | O_CLOEXEC);
}

static int read_file(struct buf *out, const struct cached_fd *file)
{
	return file_read_again(out, file->fd, file->kind != PROC_FILE_CHILDREN);
}

static void drop(struct fd_cache *cache, struct cached_fd *file)
{
	close(file->fd);
	*file = cache->files[--cache->count];
}

int fd_cache_read(struct fd_cache *cache, struct buf *out, enum proc_file kind, pid_t pid,
		  pid_t thread)
{
	struct cached_fd fresh = { kind, pid, thread, .was_read = true };

	for (size_t i = 0; i < cache->count; i++) {
		struct cached_fd *file = &cache->files[i];
		if (file->kind != kind || file->pid != pid || file->thread != thread)
			continue;
		file->was_read = true;
		if (read_file(out, file) == 0)
			return 0;
		/* Its process has gone, but another may have the pid now. */
		drop(cache, file);
		break;
	}
	buf_truncate(out, 0);
	if ((fresh.fd = open_file(&fresh)) < 0)
		return -1;
	int result = read_file(out, &fresh), cause = errno;
	if (result == 0 && cache->count < FD_CACHE_MOST && fresh.fd < cache->descriptor_limit)
		cache->files[cache->count++] = fresh;
	else
		close(fresh.fd);
	errno = cause;
	return result;
}

void fd_cache_close_unused(struct fd_cache *cache)
{
	for (size_t i = cache->count; i-- > 0;) {
		if (cache->files[i].was_read)
			cache->files[i].was_read = false;
		else
			drop(cache, &cache->files[i]);
	}
}

void fd_cache_free(struct fd_cache *cache)
{
	while (cache->count > 0)
		drop(cache, cache->files);
	free(cache->files);
}
