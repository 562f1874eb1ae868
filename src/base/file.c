#include "config.h"

#include "base/file.h"

#include "base/scan.h"
#include "base/words.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#define READ_SIZE 4000

static int read_to_end(int fd, struct buf *out, bool one_piece, bool from_start)
{
	for (;;) {
		if (!buf_reserve(out, READ_SIZE)) {
			errno = ENOMEM;
			return -1;
		}
		size_t room = out->capacity - out->len - 1;
		ssize_t got = from_start ? pread(fd, out->data + out->len, room, (off_t)out->len)
					 : read(fd, out->data + out->len, room);
		if (got < 0 && errno == EINTR)
			continue;
		if (got < 0)
			return -1;
		out->len += got;
		out->data[out->len] = '\0';
		if (got == 0 || (one_piece && (size_t)got < room))
			return 0;
	}
}

PRINTF_LIKE(3, 0)
static int read_named(struct buf *out, bool one_piece, const char *format, va_list args)
{
	char path[PATH_MAX];

	buf_truncate(out, 0);
	out->failed = false;
	if ((size_t)vsnprintf(path, sizeof(path), format, args) >= sizeof(path)) {
		errno = ENAMETOOLONG;
		return -1;
	}
	int fd = open(path, O_RDONLY | O_CLOEXEC | O_NOCTTY);
	if (fd < 0)
		return -1;
	int result = read_to_end(fd, out, one_piece, false);
	int cause = errno;
	close(fd);
	errno = cause;
	return result;
}

int file_read(struct buf *out, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	int result = read_named(out, false, format, args);
	va_end(args);
	return result;
}

int file_read_from(struct buf *out, int fd)
{
	buf_truncate(out, 0);
	return read_to_end(fd, out, false, false);
}

int file_read_again(struct buf *out, int fd, bool one_piece)
{
	buf_truncate(out, 0);
	out->failed = false;
	return read_to_end(fd, out, one_piece, true);
}

int file_read_kernel(struct buf *out, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	int result = read_named(out, true, format, args);
	va_end(args);
	return result;
}

int file_read_number(uint64_t *value, const char *format, ...)
{
	struct buf text = { 0 };
	va_list args;

	va_start(args, format);
	int cause = read_named(&text, true, format, args) < 0 ? errno : 0;
	va_end(args);
	const char *cursor = buf_text(&text);
	if (cause == 0 && !scan_number(&cursor, value))
		cause = EINVAL;
	buf_free(&text);
	errno = cause;
	return cause == 0 ? 0 : -1;
}

int file_write(int fd, const void *bytes, size_t len)
{
	const char *next = bytes;

	while (len > 0) {
		ssize_t put = write(fd, next, len);
		if (put >= 0) {
			next += put;
			len -= put;
		} else if (errno != EINTR) {
			return -1;
		}
	}
	return 0;
}

int file_write_and_close(int fd, const struct buf *text)
{
	int cause = file_write(fd, text->data, text->len) < 0 ? errno : 0;
	return close(fd) < 0 && cause == 0 ? errno : cause;
}

void file_make_directories(const char *path)
{
	char prefix[PATH_MAX];

	snprintf(prefix, sizeof(prefix), "%s", path);
	for (char *slash = prefix; *slash && (slash = strchr(slash + 1, '/')); *slash = '/') {
		*slash = '\0';
		mkdir(prefix, 0777);
	}
}

static int by_name(const void *left, const void *right)
{
	return strcmp(*(char *const *)left, *(char *const *)right);
}

char **file_list_directory(int at, const char *path)
{
	/* Opened anew, which makes NFS and Lustre check a listing that they have cached. */
	int fd = openat(at, path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
	DIR *directory = fd >= 0 ? fdopendir(fd) : NULL;
	struct buf names = { 0 };
	size_t count = 0;

	if (!directory) {
		if (fd >= 0)
			close(fd);
		return NULL;
	}
	for (struct dirent *entry; (errno = 0, entry = readdir(directory));) {
		if (!same(entry->d_name, ".") && !same(entry->d_name, "..")) {
			buf_add(&names, entry->d_name, strlen(entry->d_name) + 1);
			count++;
		}
	}
	int cause = errno;
	closedir(directory);
	char **list = names.failed || cause ? NULL : words_split(buf_text(&names), names.len);
	buf_free(&names);
	if (list)
		qsort(list, count, sizeof(*list), by_name);
	else
		errno = cause ? cause : ENOMEM;
	return list;
}
