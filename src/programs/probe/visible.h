/* The *_VISIBLE_DEVICES variables, which the runtimes heed and the monitoring libraries do not. */
#ifndef TIMEM_PROGRAMS_PROBE_VISIBLE_H
#define TIMEM_PROGRAMS_PROBE_VISIBLE_H

#include "abi/gpu_shm.h"

#include <sys/types.h>

#define UUID_SIZE 96

struct candidate {
	char uuid[UUID_SIZE]; /* "GPU-..." or "MIG-...", or "" */
	size_t key;           /* the caller's */
};

struct candidates {
	struct candidate list[GPUS_MOST];
	size_t count;
	size_t numbered; /* only the first so many can be chosen by number */
};

/*
 * Keeps the candidates that `value` lists, in its order. An entry is a number, or the start of just
 * one UUID. The list ends at the first entry that is neither, or that repeats an earlier one.
 */
void visible_narrow(struct candidates *candidates, const char *value);

/* True if the list chooses any GPU by its number. */
bool visible_has_numbers(const char *value);

/* Replaces our variables that choose GPUs with those in a process's environ, if it is readable. */
void visible_adopt(pid_t pid);

#endif
