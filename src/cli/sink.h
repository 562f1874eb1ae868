/* A place that an output goes to. A bad one is found before the command runs. */
#ifndef TIMEM_CLI_SINK_H
#define TIMEM_CLI_SINK_H

#include "base/buf.h"
#include "base/error.h"

enum sink_mode {
	SINK_TRUNCATE, /* opened at once, emptied by sink_start, and written in place */
	SINK_APPEND,
	SINK_REPLACE, /* appears whole or not at all, where the kind of file allows it */
};

struct sink {
	struct buf path;
	enum sink_mode mode;
	bool makes_directories;
	bool is_open;
	bool owns_fd;
	int fd;
};

/* Opens `path`, or for SINK_REPLACE makes sure that it can be written later. */
int sink_open(struct sink *sink, struct error *err);
/* Empties a file that is written in place. Until then it is as it was. */
int sink_start(struct sink *sink, struct error *err);
/* For a name that still has %p: checks that a file can be created in its directory. */
int sink_try(const struct sink *sink, struct error *err);
/* Says whether a path could be written, without touching it. */
int sink_check(const char *path, struct error *err);
/* True if the paths name one file, which need not exist. A device or a descriptor can be shared. */
bool sink_paths_collide(const char *a, const char *b);
/* Writes to a descriptor that timem was given. `name` is for messages. */
void sink_borrow(struct sink *sink, int fd, const char *name);

/* One write. The last of a sink also closes it, which is when NFS tells of a full disk. */
int sink_write(struct sink *sink, const struct buf *text, bool last, struct error *err);
/*
 * Writes as many whole lines of `backlog` as the reader takes, and removes them. It waits no longer
 * than `timeout_ms` for each, so that a reader who has stopped cannot hold up the run.
 */
int sink_offer(struct sink *sink, struct buf *backlog, int timeout_ms, struct error *err);
void sink_close(struct sink *sink);

/* Writes to stderr, and empties `text`. If that fails there is nowhere left to say so. */
void message_flush(struct buf *text);

#endif
