/* The environment that preloads the helper into the command, and why that may not work. */
#ifndef TIMEM_SOURCES_PRELOAD_LAUNCH_H
#define TIMEM_SOURCES_PRELOAD_LAUNCH_H

#include "base/buf.h"
#include "base/error.h"

#define HELPER_NAME "libtimem-preload.so"

/* Starts zeroed, but `settings` may have some already. */
struct launch {
	char **environment;   /* for the command */
	struct buf settings;  /* the variables that differ from timem's, each with its NUL */
	struct buf directory; /* the helper's, as written in LD_PRELOAD */
	bool with_patches;    /* set by the caller, for --functions */
	int directory_fd;     /* if `directory` goes through /proc/PID/fd; else 0 */
};

/* `modules` has a bit for each. `shm_address` is the value of SHM_VARIABLE. */
int launch_prepare(struct launch *launch, unsigned modules, const char *shm_address,
		   struct error *err);
/* For a library that stands alone, with a variable of its own, on top of another environment. */
int launch_add_library(struct launch *launch, char **base, const char *library, const char *setting,
		       struct error *err);
void launch_free(struct launch *launch);

/*
 * If the command's file shows that it cannot load the helper, the reason, to follow "the command";
 * else NULL. `loader_complains` is set if its loader would print an error about LD_PRELOAD.
 */
const char *launch_why_not_loadable(const struct launch *launch, const char *command,
				    bool *loader_complains);

#endif
