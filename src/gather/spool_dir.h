/*
 * A directory in which ranks leave records for each other. Only the user has access, so that nobody
 * else can read a record or plant one. It is held open, so that nobody can swap it for another.
 */
#ifndef TIMEM_GATHER_SPOOL_DIR_H
#define TIMEM_GATHER_SPOOL_DIR_H

#include "base/buf.h"
#include "base/error.h"
#include "record/record.h"

/* Starts zeroed. */
struct spool_dir {
	struct buf path;
	bool is_open;
	int fd;
};

/* Opens `path`, and makes it if need be. */
int spool_dir_open(struct spool_dir *dir, struct error *err);
/* Opens any directory, for reading what an earlier job left. */
int spool_dir_open_existing(struct spool_dir *dir, struct error *err);
void spool_dir_close(struct spool_dir *dir);

/* Makes an empty file. False if it was there already, or cannot be made. */
bool spool_dir_create_marker(const struct spool_dir *dir, const char *name);
bool spool_dir_has(const struct spool_dir *dir, const char *name);

/* Writes the record as NAME.PID.json, which appears whole or not at all. */
int spool_dir_put(const struct spool_dir *dir, const char *name, const struct record *record,
		  struct error *err);

/*
 * Merges every record there into `job`. One that cannot be read gives a warning. False, with errno
 * set, if the directory cannot be listed.
 */
bool spool_dir_merge(const struct spool_dir *dir, struct record *job);

/* Moves the records to a directory on another file system. Several ranks may do so at once. */
void spool_dir_copy_out(const struct spool_dir *from, const struct spool_dir *to);

/* Removes everything, and the directory itself. */
void spool_dir_remove(const struct spool_dir *dir);

#endif
