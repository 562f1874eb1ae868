#include "config.h"

#include "mpi/depot.h"

#include "base/file.h"
#include "base/words.h"
#include "read/part.h"
#include "report/record_json.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#define NEW_FILE (O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC)
/* Others may remove the directory between our making it and our opening it. */
#define OPEN_ATTEMPTS 10

static int open_directory(struct depot *depot, int flags, struct error *err)
{
	depot->fd = open(buf_text(&depot->path), O_RDONLY | O_DIRECTORY | O_CLOEXEC | flags);
	depot->is_open = depot->fd >= 0;
	return depot->is_open ? 0 : error_set(err, errno, "cannot open %s", buf_text(&depot->path));
}

int depot_open_existing(struct depot *depot, struct error *err)
{
	return open_directory(depot, 0, err);
}

static void close_directory(struct depot *depot)
{
	if (depot->is_open)
		close(depot->fd);
	depot->is_open = false;
}

int depot_open(struct depot *depot, struct error *err)
{
	const char *path = buf_text(&depot->path);
	struct stat directory;

	close_directory(depot);
	for (int attempt = 1; !depot->is_open; attempt++) {
		if (mkdir(path, 0700) < 0 && errno != EEXIST)
			return error_set(err, errno, "cannot make %s", path);
		if (open_directory(depot, O_NOFOLLOW, err) < 0 &&
		    (err->cause != ENOENT || attempt == OPEN_ATTEMPTS))
			return -1;
	}
	if (fstat(depot->fd, &directory) == 0 && directory.st_uid == geteuid() &&
	    !(directory.st_mode & 077))
		return 0;
	close_directory(depot);
	return error_set(err, 0, "%s is another user's, or open to others", path);
}

void depot_close(struct depot *depot)
{
	close_directory(depot);
	buf_free(&depot->path);
}

static int by_name(const void *left, const void *right)
{
	return strcmp(*(char *const *)left, *(char *const *)right);
}

char **depot_list(const struct depot *depot)
{
	/* Opened anew, which makes NFS and Lustre check a listing that they have cached. */
	int fd = openat(depot->fd, ".", O_RDONLY | O_DIRECTORY | O_CLOEXEC);
	DIR *directory = fd >= 0 ? fdopendir(fd) : NULL;
	struct buf names = { 0 };
	size_t count = 0;

	if (!directory) {
		if (fd >= 0)
			close(fd);
		return NULL;
	}
	for (struct dirent *entry; (entry = readdir(directory));) {
		if (!same(entry->d_name, ".") && !same(entry->d_name, "..")) {
			buf_add(&names, entry->d_name, strlen(entry->d_name) + 1);
			count++;
		}
	}
	closedir(directory);
	char **list = names.failed ? NULL : words_split(buf_text(&names), names.len);
	buf_free(&names);
	if (list)
		qsort(list, count, sizeof(*list), by_name);
	return list;
}

bool depot_mark(const struct depot *depot, const char *name)
{
	int fd = depot->is_open ? openat(depot->fd, name, NEW_FILE, 0600) : -1;
	return fd >= 0 && close(fd) == 0;
}

bool depot_has(const struct depot *depot, const char *name)
{
	return depot->is_open && faccessat(depot->fd, name, F_OK, 0) == 0;
}

/* These two return an errno value, or 0. */
static int write_file(const struct depot *depot, const char *name, const struct buf *text)
{
	char temporary[NAME_MAX + 1];

	snprintf(temporary, sizeof(temporary), "%s.new", name);
	errno = ENOMEM;
	int fd = text->failed ? -1 : openat(depot->fd, temporary, NEW_FILE, 0600);
	int cause = fd < 0 ? errno : file_write_and_close(fd, text);
	if (cause == 0 && renameat(depot->fd, temporary, depot->fd, name) < 0)
		cause = errno;
	if (cause != 0)
		unlinkat(depot->fd, temporary, 0);
	return cause;
}

static int read_file(const struct depot *depot, const char *name, struct buf *text)
{
	int fd = openat(depot->fd, name, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
	int cause = fd < 0 || file_read_from(text, fd) < 0 ? errno : 0;

	if (fd >= 0)
		close(fd);
	return cause;
}

int depot_put(const struct depot *depot, const char *name, const struct record *record,
	      struct error *err)
{
	char file[NAME_MAX + 1];
	struct buf text = { 0 };

	/* The pid keeps apart the records of a rank that runs timem-mpi twice. */
	snprintf(file, sizeof(file), "%s.%d.json", name, getpid());
	record_json(&text, record, JSON_PART);
	int cause = write_file(depot, file, &text);
	buf_free(&text);
	return cause == 0 ? 0 : error_set(err, cause, "cannot write in %s", buf_text(&depot->path));
}

void depot_copy_out(const struct depot *from, const struct depot *to)
{
	char **names = depot_list(from), taken[NAME_MAX + 1];
	struct buf text = { 0 };

	for (char **name = names; name && *name; name++) {
		snprintf(taken, sizeof(taken), "%s.taken", *name);
		if (!has_suffix(*name, ".json") || renameat(from->fd, *name, from->fd, taken) < 0)
			continue;
		if (read_file(from, taken, &text) != 0 || write_file(to, *name, &text) != 0)
			renameat(from->fd, taken, from->fd, *name);
	}
	buf_free(&text);
	free(names);
}

void depot_merge(const struct depot *depot, struct record *job)
{
	char **names = depot_list(depot);
	struct buf text = { 0 };
	struct error err;

	for (char **name = names; name && *name; name++) {
		if (!has_suffix(*name, ".json"))
			continue;
		int cause = read_file(depot, *name, &text);
		if ((cause ? error_set(&err, cause, "cannot read it")
			   : read_part(job, text.data, text.len, &err)) < 0)
			record_warn(job, "records", "%s was passed over: %s", *name, err.text);
	}
	buf_free(&text);
	free(names);
}

static void remove_files(const struct depot *depot, const char *suffix)
{
	char **names = depot_list(depot);

	for (char **name = names; name && *name; name++)
		if (has_suffix(*name, suffix))
			unlinkat(depot->fd, *name, 0);
	free(names);
}

void depot_remove(const struct depot *depot)
{
	/* The records first, so that whoever claims the directory next finds nothing to report. */
	remove_files(depot, ".json");
	remove_files(depot, "");
	rmdir(buf_text(&depot->path));
}
