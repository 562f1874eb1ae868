/* Who else is in the job's memory cgroup. Its figures are the job's only if nobody is. */
#ifndef TIMEM_SOURCES_LIMITS_CGROUP_MEMBERS_H
#define TIMEM_SOURCES_LIMITS_CGROUP_MEMBERS_H

#include "job/job.h"
#include "sources/limits/cgroup.h"

/*
 * Lists the members other than the job, timem, and the ancestors that wait for them, such as a
 * batch script's shell. Stops at `most`. False if the members cannot be told.
 */
bool cgroup_other_members(const struct cgroup *cgroup, struct job *job, size_t most,
			  struct pid_list *out);

/* How many of these are no longer running. */
size_t pids_count_ended(const struct pid_list *pids);

#endif
