#include "config.h"

#include "mpi/meeting.h"

#include "base/clock.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

/* The last rank holds the lock while it writes the node's record. */
#define LOCK_PATIENCE (5 * SECOND)
#define LOCK_RETRY_US 1000
#define LOCK_NAME "arrivals"
#define ABANDONED_AFTER_S (24 * 60 * 60)

static bool is_removed(int fd)
{
	struct stat file;
	return fstat(fd, &file) < 0 || file.st_nlink == 0;
}

/* Sets errno; EAGAIN means that it is worth another try. */
static bool try_to_join(struct meeting *meeting)
{
	int lock =
		openat(meeting->depot.fd, LOCK_NAME, O_RDWR | O_CREAT | O_APPEND | O_CLOEXEC, 0600);

	if (lock < 0) {
		errno = errno == ENOENT ? EAGAIN : errno;
		return false;
	}
	int cause = flock(lock, LOCK_SH | LOCK_NB) < 0 ? errno : is_removed(lock) ? EAGAIN : 0;
	if (cause == 0 && write(lock, "+", 1) != 1)
		cause = ENOSPC;
	if (cause != 0) {
		close(lock);
		errno = cause;
		return false;
	}
	meeting->lock = lock;
	meeting->is_first = lseek(lock, 0, SEEK_CUR) == 1;
	return true;
}

/* A job whose every rank is killed leaves its meeting behind, in memory. */
static void clear_abandoned(const char *place)
{
	struct depot parent = { 0 };
	char prefix[32];
	struct error err;

	buf_puts(&parent.path, place);
	snprintf(prefix, sizeof(prefix), "timem-%u-", geteuid());
	char **names = depot_open_existing(&parent, &err) == 0 ? depot_list(&parent) : NULL;
	for (char **name = names; name && *name; name++) {
		struct depot old = { 0 };
		struct stat directory;
		if (!after_prefix(*name, prefix) ||
		    fstatat(parent.fd, *name, &directory, AT_SYMLINK_NOFOLLOW) < 0 ||
		    directory.st_mtime > time(NULL) - ABANDONED_AFTER_S)
			continue;
		buf_printf(&old.path, "%s/%s", place, *name);
		int lock = depot_open(&old, &err) == 0
				   ? openat(old.fd, LOCK_NAME, O_RDWR | O_CLOEXEC)
				   : -1;
		if (lock >= 0 && flock(lock, LOCK_EX | LOCK_NB) == 0)
			depot_remove(&old);
		if (lock >= 0)
			close(lock);
		depot_close(&old);
	}
	free(names);
	depot_close(&parent);
}

void meeting_join(struct meeting *meeting, const struct identity *identity)
{
	/* Not TMPDIR: it may be shared between nodes, or differ between ranks. */
	static const char *const places[] = { "/dev/shm", "/tmp" };
	int64_t deadline = clock_now() + LOCK_PATIENCE;
	struct error err;

	for (size_t i = 0; i < COUNT_OF(places); i++) {
		buf_printf(&meeting->depot.path, "%s/timem-%u-%s-%s", places[i], geteuid(),
			   identity->launch, identity->host);
		while (depot_open(&meeting->depot, &err) == 0) {
			if (try_to_join(meeting)) {
				if (meeting->is_first)
					clear_abandoned(places[i]);
				return;
			}
			if (errno != EAGAIN || clock_now() > deadline)
				break;
			usleep(LOCK_RETRY_US);
		}
		depot_close(&meeting->depot);
	}
}

int meeting_arrivals(const struct meeting *meeting)
{
	struct stat file;
	return fstat(meeting->lock, &file) == 0 ? (int)MIN(file.st_size, INT_MAX) : 0;
}

bool meeting_is_last(struct meeting *meeting)
{
	meeting_step_back(meeting);
	return flock(meeting->lock, LOCK_EX | LOCK_NB) == 0 && !is_removed(meeting->lock);
}

void meeting_step_back(struct meeting *meeting)
{
	flock(meeting->lock, LOCK_UN);
}

void meeting_close(struct meeting *meeting)
{
	if (meeting->depot.is_open)
		close(meeting->lock);
	depot_close(&meeting->depot);
}
