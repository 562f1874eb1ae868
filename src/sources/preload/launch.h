/* Getting the helper into the command: the environment that does it, and why it may not. */
#ifndef TIMEM_SOURCES_PRELOAD_LAUNCH_H
#define TIMEM_SOURCES_PRELOAD_LAUNCH_H

#include "base/buf.h"
#include "base/error.h"

#define HELPER_NAME "libtimem-preload.so"

/* Starts zeroed. */
struct launch {
	char **environment;   /* for the command */
	struct buf settings;  /* the variables that differ from timem's, each with its NUL */
	struct buf directory; /* as the loader is to be told it */
	int directory_fd;     /* or 0 */
};

/* `modules` has a bit for each. `shm_address` is the value of SHM_VARIABLE. */
int launch_prepare(struct launch *launch, unsigned modules, const char *shm_address,
		   struct error *err);
void launch_free(struct launch *launch);

/*
 * Completes "the command ...", if its file shows that it cannot take the helper; else NULL.
 * `protests` is set if its loader would complain of the launch's environment.
 */
const char *launch_why_not_loadable(const struct launch *launch, const char *command,
				    bool *protests);

#endif
