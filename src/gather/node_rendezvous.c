#include "config.h"

#include "gather/node_rendezvous.h"

#include "base/clock.h"
#include "base/file.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

/* The last rank holds the lock while it writes the node's record. */
#define LOCK_TIMEOUT (5 * SECOND)
#define LOCK_RETRY_US 1000
#define LOCK_NAME "arrivals"
#define ABANDONED_AFTER_S (24 * 60 * 60)

static bool is_removed(int fd)
{
	struct stat file;
	return fstat(fd, &file) < 0 || file.st_nlink == 0;
}

/* Sets errno; EAGAIN means that it is worth another try. */
static bool try_to_join(struct node_rendezvous *rendezvous)
{
	int lock = openat(rendezvous->dir.fd, LOCK_NAME, O_RDWR | O_CREAT | O_APPEND | O_CLOEXEC,
			  0600);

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
	rendezvous->lock = lock;
	rendezvous->is_first = lseek(lock, 0, SEEK_CUR) == 1;
	return true;
}

/* A job whose ranks are all killed leaves its directory behind, and in /dev/shm that is memory. */
static void remove_abandoned(const char *parent)
{
	char **names = file_list_directory(AT_FDCWD, parent), prefix[32];

	snprintf(prefix, sizeof(prefix), "timem-%u-", geteuid());
	for (char **name = names; name && *name; name++) {
		struct spool_dir old = { 0 };
		struct stat directory;
		struct error err;
		if (!after_prefix(*name, prefix))
			continue;
		buf_printf(&old.path, "%s/%s", parent, *name);
		bool is_old = lstat(buf_text(&old.path), &directory) == 0 &&
			      directory.st_mtime <= time(NULL) - ABANDONED_AFTER_S;
		int lock = is_old && spool_dir_open(&old, &err) == 0
				   ? openat(old.fd, LOCK_NAME, O_RDWR | O_CLOEXEC)
				   : -1;
		if (lock >= 0 && flock(lock, LOCK_EX | LOCK_NB) == 0)
			spool_dir_remove(&old);
		if (lock >= 0)
			close(lock);
		spool_dir_close(&old);
	}
	free(names);
}

void rendezvous_join(struct node_rendezvous *rendezvous, const struct identity *identity)
{
	/* Not TMPDIR: it may be shared between nodes, or differ between ranks. */
	static const char *const parents[] = { "/dev/shm", "/tmp" };
	int64_t deadline = clock_now() + LOCK_TIMEOUT;
	struct error err;

	for (size_t i = 0; i < COUNT_OF(parents); i++) {
		buf_printf(&rendezvous->dir.path, "%s/timem-%u-%s-%s", parents[i], geteuid(),
			   identity->launch, identity->host);
		while (spool_dir_open(&rendezvous->dir, &err) == 0) {
			if (try_to_join(rendezvous)) {
				if (rendezvous->is_first)
					remove_abandoned(parents[i]);
				return;
			}
			if (errno != EAGAIN || clock_now() > deadline)
				break;
			usleep(LOCK_RETRY_US);
		}
		spool_dir_close(&rendezvous->dir);
	}
}

int rendezvous_arrivals(const struct node_rendezvous *rendezvous)
{
	struct stat file;
	return fstat(rendezvous->lock, &file) == 0 ? (int)MIN(file.st_size, INT_MAX) : 0;
}

bool rendezvous_is_last(struct node_rendezvous *rendezvous)
{
	rendezvous_unlock(rendezvous);
	return flock(rendezvous->lock, LOCK_EX | LOCK_NB) == 0 && !is_removed(rendezvous->lock);
}

void rendezvous_unlock(struct node_rendezvous *rendezvous)
{
	flock(rendezvous->lock, LOCK_UN);
}

void rendezvous_close(struct node_rendezvous *rendezvous)
{
	if (rendezvous->dir.is_open)
		close(rendezvous->lock);
	spool_dir_close(&rendezvous->dir);
}
