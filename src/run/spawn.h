/* Starting the command. */
#ifndef TIMEM_RUN_SPAWN_H
#define TIMEM_RUN_SPAWN_H

#include "job/plan.h"
#include "job/signals.h"

#include <sys/types.h>

/*
 * Returns the child's pid, or -1 with errno set if there could be no child. If the exec fails,
 * `exec_error` gets the reason and the child exits with 126 or 127.
 */
pid_t spawn_command(const struct plan *plan, char *const *environment,
		    const struct signals *signals, int *exec_error);

#endif
