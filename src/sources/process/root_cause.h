/* The state of the job's threads at one moment: how many can run, or what they all wait for. */
#ifndef TIMEM_SOURCES_PROCESS_ROOT_CAUSE_H
#define TIMEM_SOURCES_PROCESS_ROOT_CAUSE_H

#include "sources/process/tree.h"

struct job_state {
	size_t runnable;
	enum wait_cause cause; /* if none is */
};

/*
 * Call after a scan. Reads the threads of processes that have run, from `*next_process` on and up
 * to a limit, and follows the waits from the command to their end.
 */
struct job_state job_state_read(struct tree *tree, pid_t command, size_t *next_process);

#endif
