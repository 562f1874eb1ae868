#include "config.h"

#include "gather/spool_dir.h"

#include "base/file.h"
#include "record/json/read.h"
#include "record/json/write.h"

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

static int open_directory(struct spool_dir *dir, int flags, struct error *err)
{
	dir->fd = open(buf_text(&dir->path), O_RDONLY | O_DIRECTORY | O_CLOEXEC | flags);
	dir->is_open = dir->fd >= 0;
	return dir->is_open ? 0 : error_set(err, errno, "cannot open %s", buf_text(&dir->path));
}

int spool_dir_open_existing(struct spool_dir *dir, struct error *err)
{
	return open_directory(dir, 0, err);
}

static void close_directory(struct spool_dir *dir)
{
	if (dir->is_open)
		close(dir->fd);
	dir->is_open = false;
}

int spool_dir_open(struct spool_dir *dir, struct error *err)
{
	const char *path = buf_text(&dir->path);
	struct stat directory;

	close_directory(dir);
	for (int attempt = 1; !dir->is_open; attempt++) {
		if (mkdir(path, 0700) < 0 && errno != EEXIST)
			return error_set(err, errno, "cannot make %s", path);
		if (open_directory(dir, O_NOFOLLOW, err) < 0 &&
		    (err->cause != ENOENT || attempt == OPEN_ATTEMPTS))
			return -1;
	}
	if (fstat(dir->fd, &directory) == 0 && directory.st_uid == geteuid() &&
	    !(directory.st_mode & 077))
		return 0;
	close_directory(dir);
	return error_set(err, 0, "%s is another user's, or open to others", path);
}

void spool_dir_close(struct spool_dir *dir)
{
	close_directory(dir);
	buf_free(&dir->path);
}

bool spool_dir_create_marker(const struct spool_dir *dir, const char *name)
{
	int fd = dir->is_open ? openat(dir->fd, name, NEW_FILE, 0600) : -1;
	return fd >= 0 && close(fd) == 0;
}

bool spool_dir_has(const struct spool_dir *dir, const char *name)
{
	return dir->is_open && faccessat(dir->fd, name, F_OK, 0) == 0;
}

/* These two return an errno value, or 0. */
static int write_file(const struct spool_dir *dir, const char *name, const struct buf *text)
{
	char temporary[NAME_MAX + 1];

	snprintf(temporary, sizeof(temporary), "%s.new", name);
	errno = ENOMEM;
	int fd = text->failed ? -1 : openat(dir->fd, temporary, NEW_FILE, 0600);
	int cause = fd < 0 ? errno : file_write_and_close(fd, text);
	if (cause == 0 && renameat(dir->fd, temporary, dir->fd, name) < 0)
		cause = errno;
	if (cause != 0)
		unlinkat(dir->fd, temporary, 0);
	return cause;
}

static int read_file(const struct spool_dir *dir, const char *name, struct buf *text)
{
	int fd = openat(dir->fd, name, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
	int cause = fd < 0 || file_read_from(text, fd) < 0 ? errno : 0;

	if (fd >= 0)
		close(fd);
	return cause;
}

int spool_dir_put(const struct spool_dir *dir, const char *name, const struct record *record,
		  struct error *err)
{
	char file[NAME_MAX + 1];
	struct buf text = { 0 };

	/* The pid keeps apart the records of a rank that runs timem-mpi twice. */
	snprintf(file, sizeof(file), "%s.%d.json", name, getpid());
	record_json(&text, record, JSON_PART);
	int cause = write_file(dir, file, &text);
	buf_free(&text);
	return cause == 0 ? 0 : error_set(err, cause, "cannot write in %s", buf_text(&dir->path));
}

void spool_dir_copy_out(const struct spool_dir *from, const struct spool_dir *to)
{
	char **names = file_list_directory(from->fd, "."), taken[NAME_MAX + 1];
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

bool spool_dir_merge(const struct spool_dir *dir, struct record *job)
{
	char **names = file_list_directory(dir->fd, ".");
	struct buf text = { 0 };
	struct error err;

	if (!names)
		return false;
	for (char **name = names; *name; name++) {
		if (!has_suffix(*name, ".json"))
			continue;
		int cause = read_file(dir, *name, &text);
		if ((cause ? error_set(&err, cause, "cannot read it")
			   : read_part(job, text.data, text.len, &err)) < 0)
			record_warn(job, "records", REASON_GATHER_FAILED, "%s was passed over: %s",
				    *name, err.text);
	}
	buf_free(&text);
	free(names);
	return true;
}

static void remove_files(const struct spool_dir *dir, const char *suffix)
{
	char **names = file_list_directory(dir->fd, ".");

	for (char **name = names; name && *name; name++)
		if (has_suffix(*name, suffix))
			unlinkat(dir->fd, *name, 0);
	free(names);
}

void spool_dir_remove(const struct spool_dir *dir)
{
	/* The records first, so that whoever claims the directory next finds nothing to report. */
	remove_files(dir, ".json");
	remove_files(dir, "");
	rmdir(buf_text(&dir->path));
}
