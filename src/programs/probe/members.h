/* Which of the processes that a GPU's driver names belong to the job. */
#ifndef TIMEM_PROGRAMS_PROBE_MEMBERS_H
#define TIMEM_PROGRAMS_PROBE_MEMBERS_H

#include "abi/gpu_shm.h"
#include "job/excluded_pids.h"

struct members {
	struct error unusable; /* why the driver's pids mean nothing here; zeroed if they do */
	bool in_namespace;     /* our pids are not the host's */
	bool met_others;       /* set whenever a process turns out not to be a member */
	pid_t root;
	bool with_root;
	struct excluded_pids excluded;
	/* Walking up a process's parents is costly, so answers are cached while in use. */
	struct cached_pid {
		pid_t pid;
		bool is_member, asked;
	} * cache;
	size_t cache_count;
};

/* A driver that translates pids gives those of the caller's namespace, and others the host's. */
void members_init(struct members *members, const struct gpu_scope *scope, bool pids_translated);
void members_free(struct members *members);
bool members_include(struct members *members, pid_t pid);

/*
 * Call between rounds of readings: forgets the pids that the last round did not ask about, since
 * they may be reused. Now and then forget `non_members_too`: a member is taken for a non-member if
 * one of its ancestors ends during the walk up its parents.
 */
void members_prune(struct members *members, bool non_members_too);

#endif
