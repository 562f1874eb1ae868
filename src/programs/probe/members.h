/* Which of the processes that a GPU's driver names belong to the job. */
#ifndef TIMEM_PROGRAMS_PROBE_MEMBERS_H
#define TIMEM_PROGRAMS_PROBE_MEMBERS_H

#include "abi/gpu_shm.h"
#include "job/excluded_pids.h"

struct members {
	struct error unusable; /* why the driver's pids mean nothing here; zeroed if they do */
	pid_t root;
	bool with_root;
	struct excluded_pids excluded;
	/* Tracing a process's ancestry is costly, so each answer is kept while it is asked for. */
	struct cached_pid {
		pid_t pid;
		bool is_member, asked;
	} * cache;
	size_t cache_count;
};

void members_init(struct members *members, const struct gpu_scope *scope);
void members_free(struct members *members);
bool members_include(struct members *members, pid_t pid);

/*
 * Call between rounds: forgets the pids that the last did not ask about, which may be reused.
 * Now and then be `non_members_too`, which forgets strangers too: a trace fails if an ancestor ends
 * in it.
 */
void members_prune(struct members *members, bool non_members_too);

#endif
