/*
 * A directory in which ranks leave records for each other. It is the user's alone, so that nobody
 * else can read them or plant one, and it is held open, so that nobody can swap it for another.
 */
#ifndef TIMEM_MPI_DEPOT_H
#define TIMEM_MPI_DEPOT_H

#include "base/buf.h"
#include "base/error.h"
#include "metric/record.h"

/* Starts zeroed. */
struct depot {
	struct buf path;
	bool is_open;
	int fd;
};

/* Opens `path`, and makes it if need be. */
int depot_open(struct depot *depot, struct error *err);
/* Opens any directory, for reading what an earlier job left. */
int depot_open_existing(struct depot *depot, struct error *err);
void depot_close(struct depot *depot);

/* The names that are there now, sorted, as words_split gives them; NULL on failure. */
char **depot_list(const struct depot *depot);

/* Makes an empty file. False if it was there already, or cannot be made. */
bool depot_mark(const struct depot *depot, const char *name);
bool depot_has(const struct depot *depot, const char *name);

/* Writes the record as NAME.json, which appears whole or not at all. */
int depot_put(const struct depot *depot, const char *name, const struct record *record,
	      struct error *err);

/* Merges every record there into `job`. One that cannot be read gives a warning. */
void depot_merge(const struct depot *depot, struct record *job);

/* Moves the records to a depot on another file system. Several ranks may do so at once. */
void depot_copy_out(const struct depot *from, const struct depot *to);

/* Removes everything, and the directory itself. */
void depot_remove(const struct depot *depot);

#endif
