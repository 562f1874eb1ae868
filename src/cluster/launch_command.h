/* The commands that start ranks, as they appear in a command line or among a job's programs. */
#ifndef TIMEM_CLUSTER_LAUNCH_COMMAND_H
#define TIMEM_CLUSTER_LAUNCH_COMMAND_H

#include "base/buf.h"

enum launch_reach {
	LAUNCHES_NOTHING,
	LAUNCHES_MPI,      /* ranks on this node are its descendants, as a rule */
	LAUNCHES_ELSEWHERE /* a daemon starts them all */
};

/* Of a program's name or path. */
enum launch_reach launch_reach_of_program(const char *program);
enum launch_reach launch_reach_of_command(char *const *words);

/*
 * Adds a launcher's command line with `wrapper` before each program that it is to start. False if
 * the line names none.
 */
bool launch_command_wrap(struct buf *out, char *const *words, const char *wrapper);

#endif
