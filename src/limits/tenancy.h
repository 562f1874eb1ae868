/* Who else is in the job's memory cgroup. Its figures are the job's only if nobody is. */
#ifndef TIMEM_LIMITS_TENANCY_H
#define TIMEM_LIMITS_TENANCY_H

#include "limits/cgroup.h"
#include "run/job.h"

/*
 * Lists the members other than the job, timem, and the ancestors that wait for them, such as a
 * batch script's shell. Stops at `most`. False if the members cannot be told.
 */
bool tenancy_neighbours(const struct cgroup *cgroup, struct job *job, size_t most,
			struct pid_list *out);

/* How many of these are no longer running. */
size_t tenancy_count_ended(const struct pid_list *pids);

#endif
