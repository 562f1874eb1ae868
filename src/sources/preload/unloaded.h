/*
 * The programs of the job that the helper did not report from. The helper marks each program that
 * it starts in; these are the ones that a scan saw, and that never got their mark.
 */
#ifndef TIMEM_SOURCES_PRELOAD_UNLOADED_H
#define TIMEM_SOURCES_PRELOAD_UNLOADED_H

#include "abi/preload_shm.h"
#include "record/record.h"
#include "sources/process/tree.h"

#define UNLOADED_MOST 32

/* Starts zeroed. Until the job has ended, it also has programs that are still starting. */
struct unloaded {
	struct unloaded_program {
		uint64_t key;
		char name[PROC_NAME_SIZE];
	} list[UNLOADED_MOST];
	size_t count;
};

void unloaded_update(struct unloaded *unloaded, const struct preload_shm *shm,
		     const struct tree *tree, pid_t command);

/* Adds a warning if there are any. */
void unloaded_note(const struct unloaded *unloaded, struct record *record);

#endif
