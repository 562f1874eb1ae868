#include "config.h"

#include "cli/sink.h"

#include "base/clock.h"
#include "base/file.h"
#include "base/scan.h"
#include "cli/blocking.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#define OPEN_FLAGS (O_WRONLY | O_CREAT | O_CLOEXEC | O_NOCTTY)

static int fail(const struct sink *sink, int cause, struct error *err)
{
	if (cause == EINTR)
		return error_set(err, 0, "%s: it is blocked, and timem was told to stop",
				 buf_text(&sink->path));
	return error_set(err, cause, "%s", buf_text(&sink->path));
}

void sink_borrow(struct sink *sink, int fd, const char *name)
{
	*sink = (struct sink){ .path = sink->path, .mode = sink->mode, .fd = fd, .is_open = true };
	if (name) {
		buf_truncate(&sink->path, 0);
		buf_puts(&sink->path, name);
	}
}

/* Opening such a name anew would write over what the command has put into a redirected file. */
static int inherited_descriptor(const char *path)
{
	const char *number = after_prefix(path, "/dev/fd/");
	uint64_t fd = same(path, "/dev/stdout") ? STDOUT_FILENO : STDERR_FILENO;

	if (!number)
		number = after_prefix(path, "/proc/self/fd/");
	if (!same(path, "/dev/stdout") && !same(path, "/dev/stderr") &&
	    !(scan_whole_number(number, &fd) && fd <= INT_MAX))
		return -1;
	int flags = fcntl((int)fd, F_GETFL);
	bool inherited = fcntl((int)fd, F_GETFD) == 0;
	return inherited && (flags & O_ACCMODE) != O_RDONLY ? (int)fd : -1;
}

/* Hidden, and without the suffix, so that nobody who waits for *.json picks it up. */
static int create_beside(const char *path, char temporary[PATH_MAX])
{
	int len = snprintf(temporary, PATH_MAX, "%.*s.timem-%d-%llx", (int)(base_name(path) - path),
			   path, getpid(), (unsigned long long)clock_now());

	if (len >= PATH_MAX) {
		errno = ENAMETOOLONG;
		return -1;
	}
	return open(temporary, OPEN_FLAGS | O_EXCL, 0666);
}

static bool can_create_beside(const char *path)
{
	char temporary[PATH_MAX];
	int fd = create_beside(path, temporary);

	if (fd < 0)
		return false;
	close(fd);
	unlink(temporary);
	return true;
}

int sink_try(const struct sink *sink, struct error *err)
{
	const char *path = buf_text(&sink->path);
	struct stat file;

	if (sink->makes_directories)
		file_make_directories(path);
	if (!*base_name(path))
		return fail(sink, *path ? EISDIR : ENOENT, err);
	if (stat(path, &file) < 0 && errno != ENOENT)
		return fail(sink, errno, err);
	return can_create_beside(path) ? 0 : fail(sink, errno, err);
}

static const char *directory_of(const char *path, char directory[PATH_MAX])
{
	snprintf(directory, PATH_MAX, "%.*s.", (int)(base_name(path) - path), path);
	return directory;
}

int sink_check(const char *path, struct error *err)
{
	char directory[PATH_MAX];
	struct stat file;

	directory_of(path, directory);
	if (inherited_descriptor(path) >= 0)
		return 0;
	if (stat(path, &file) == 0 && S_ISDIR(file.st_mode))
		return error_set(err, EISDIR, "%s", path);
	if (access(path, W_OK) == 0 || (errno == ENOENT && *path && access(directory, W_OK) == 0))
		return 0;
	return error_set(err, errno, "%s", path);
}

bool sink_paths_collide(const char *a, const char *b)
{
	char directory[PATH_MAX];
	struct stat first, second;

	if (inherited_descriptor(a) >= 0 && inherited_descriptor(b) >= 0)
		return false;
	if (stat(a, &first) == 0 && stat(b, &second) == 0) {
		if (S_ISCHR(first.st_mode))
			return false;
	} else if (!same(base_name(a), base_name(b)) ||
		   stat(directory_of(a, directory), &first) < 0 ||
		   stat(directory_of(b, directory), &second) < 0) {
		return same(a, b);
	}
	return first.st_dev == second.st_dev && first.st_ino == second.st_ino;
}

/* A device, a pipe, a dangling link, or a file in a directory that takes no new ones cannot be. */
static bool can_be_replaced(const char *path)
{
	char real[PATH_MAX];
	struct stat file;

	return realpath(path, real) && stat(real, &file) == 0 && S_ISREG(file.st_mode) &&
	       access(real, W_OK) == 0 && can_create_beside(real);
}

static int open_in_place(struct sink *sink, struct error *err)
{
	int flags = OPEN_FLAGS | (sink->mode == SINK_APPEND ? O_APPEND : 0);
	struct blocking blocking;

	/* A FIFO waits for its reader. */
	blocking_begin(&blocking);
	do
		sink->fd = open(buf_text(&sink->path), flags, 0666);
	while (sink->fd < 0 && errno == EINTR && blocking_goes_on(&blocking));
	blocking_end(&blocking);
	if (sink->fd < 0)
		return fail(sink, errno, err);
	sink->is_open = sink->owns_fd = true;
	return 0;
}

int sink_open(struct sink *sink, struct error *err)
{
	const char *path = buf_text(&sink->path);
	int fd = inherited_descriptor(path);
	struct stat file;

	if (sink->path.failed)
		return fail(sink, ENOMEM, err);
	if (fd >= 0) {
		sink_borrow(sink, fd, NULL);
		return 0;
	}
	if (sink->makes_directories)
		file_make_directories(path);
	if (sink->mode == SINK_REPLACE && lstat(path, &file) < 0)
		return sink_try(sink, err);
	return sink->mode == SINK_REPLACE && can_be_replaced(path) ? 0 : open_in_place(sink, err);
}

int sink_start(struct sink *sink, struct error *err)
{
	struct stat file;
	bool has_contents = sink->owns_fd && sink->mode != SINK_APPEND &&
			    fstat(sink->fd, &file) == 0 && S_ISREG(file.st_mode) &&
			    file.st_size > 0;

	return has_contents && ftruncate(sink->fd, 0) < 0 ? fail(sink, errno, err) : 0;
}

static int replace(struct sink *sink, const struct buf *text, struct error *err)
{
	char real[PATH_MAX], temporary[PATH_MAX];
	/* Through a link, so that the link stays. */
	const char *path = realpath(buf_text(&sink->path), real) ? real : buf_text(&sink->path);
	struct stat old;

	/* Again, since the command may have been a `make clean`. */
	if (sink->makes_directories)
		file_make_directories(path);
	int fd = create_beside(path, temporary);
	if (fd < 0)
		return fail(sink, errno, err);
	if (stat(path, &old) == 0)
		fchmod(fd, old.st_mode & 0777);
	int cause = file_write_and_close(fd, text);
	if (cause != 0 || rename(temporary, path) == 0) {
		if (cause != 0)
			unlink(temporary);
		return cause == 0 ? 0 : fail(sink, cause, err);
	}
	/* A bind-mounted file, or another user's in a sticky directory, can only be written. */
	unlink(temporary);
	fd = open(path, OPEN_FLAGS | O_TRUNC, 0666);
	cause = fd < 0 ? errno : file_write_and_close(fd, text);
	return cause == 0 ? 0 : fail(sink, cause, err);
}

/* These return 0, or the cause of the failure. */
static int write_while_blocking(int fd, const char *next, size_t len, struct blocking *blocking)
{
	while (len > 0) {
		ssize_t put = write(fd, next, len);
		if (put < 0 && errno == EAGAIN)
			poll(&(struct pollfd){ .fd = fd, .events = POLLOUT }, 1, -1);
		else if (put < 0 && errno != EINTR)
			return errno;
		if (put > 0)
			blocking->began = clock_now();
		next += MAX(put, 0);
		len -= MAX(put, 0);
		if (len > 0 && !blocking_goes_on(blocking))
			return EINTR;
	}
	return 0;
}

/* A pipe keeps only PIPE_BUF bytes of a write together, so timems that share one take turns. */
static int write_in_turn(int fd, const struct buf *text)
{
	struct flock lock = { .l_type = F_WRLCK };
	struct blocking blocking;
	struct stat file = { 0 };
	bool locked = false;

	if (fstat(fd, &file) == 0 && S_ISREG(file.st_mode))
		return file_write(fd, text->data, text->len) < 0 ? errno : 0;
	blocking_begin(&blocking);
	while (S_ISFIFO(file.st_mode) && !(locked = fcntl(fd, F_SETLKW, &lock) == 0) &&
	       errno == EINTR && blocking_goes_on(&blocking))
		;
	int cause = write_while_blocking(fd, text->data, text->len, &blocking);
	blocking_end(&blocking);
	lock.l_type = F_UNLCK;
	if (locked)
		fcntl(fd, F_SETLK, &lock);
	return cause;
}

int sink_write(struct sink *sink, const struct buf *text, bool last, struct error *err)
{
	if (text->failed)
		return fail(sink, ENOMEM, err);
	if (!sink->is_open)
		return replace(sink, text, err);

	int cause = write_in_turn(sink->fd, text);
	if (last && sink->owns_fd) {
		sink->owns_fd = false;
		if (close(sink->fd) < 0 && cause == 0)
			cause = errno;
	}
	return cause == 0 ? 0 : fail(sink, cause, err);
}

static bool is_regular(int fd)
{
	struct stat file;

	return fstat(fd, &file) == 0 && S_ISREG(file.st_mode);
}

static bool has_room(int fd, int timeout_ms, const struct blocking *blocking)
{
	struct pollfd writable = { .fd = fd, .events = POLLOUT };
	int64_t deadline = clock_now() + timeout_ms * MILLISECOND;

	while (blocking_goes_on(blocking)) {
		int ready = poll(&writable, 1, (int)(excess(deadline, clock_now()) / MILLISECOND));
		if (ready >= 0 || errno != EINTR)
			return ready != 0;
	}
	return false;
}

int sink_offer(struct sink *sink, struct buf *backlog, int timeout_ms, struct error *err)
{
	struct blocking blocking = { .began = clock_now() };
	size_t done = 0;
	int cause = 0;

	/* Another writer may take the room that poll has found. */
	if (!is_regular(sink->fd))
		blocking_begin(&blocking);
	while (cause == 0 && done < backlog->len && has_room(sink->fd, timeout_ms, &blocking)) {
		/* A pipe that has any room takes this much at once. */
		const char *next = backlog->data + done,
			   *end = memrchr(next, '\n', MIN(backlog->len - done, PIPE_BUF));
		size_t len = end ? (size_t)(end + 1 - next) : backlog->len - done;
		cause = write_while_blocking(sink->fd, next, len, &blocking);
		done += len;
	}
	blocking_end(&blocking);
	if (cause != 0)
		return fail(sink, cause, err);
	if (done > 0) {
		memmove(backlog->data, backlog->data + done, backlog->len - done);
		buf_truncate(backlog, backlog->len - done);
	}
	return 0;
}

void sink_close(struct sink *sink)
{
	if (sink->owns_fd)
		close(sink->fd);
	buf_free(&sink->path);
	*sink = (struct sink){ 0 };
}

void message_flush(struct buf *text)
{
	struct sink standard_error = { 0 };
	struct error ignored;

	/* Part of a report is better than none. */
	text->failed = false;
	sink_borrow(&standard_error, STDERR_FILENO, NULL);
	if (text->len > 0)
		sink_write(&standard_error, text, false, &ignored);
	buf_free(text);
}
