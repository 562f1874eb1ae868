/* The peak and the OOM kills of the job's memory cgroup, which other processes may share. */
#ifndef TIMEM_SOURCES_LIMITS_CGROUP_MONITOR_H
#define TIMEM_SOURCES_LIMITS_CGROUP_MONITOR_H

#include "job/job.h"
#include "sources/limits/cgroup.h"

struct cgroup_monitor {
	struct cgroup cgroup;
	int64_t next_kill_check;

	bool counts_kills;
	bool machine_wide; /* the count is the whole machine's */
	uint64_t kills_before, kills;
	int64_t last_kill_seen;

	double peak_before, held_before, highest;
	bool members_tried, members_known;
	struct pid_list others; /* the cgroup's other members, early in the run */
};

/* Before the command starts. The monitor takes over `cgroup`. */
void cgroup_monitor_begin(struct cgroup_monitor *monitor, const struct cgroup *cgroup);
void cgroup_monitor_sample(struct cgroup_monitor *monitor, struct job *job);
void cgroup_monitor_finish(struct cgroup_monitor *monitor, struct job *job);
void cgroup_monitor_free(struct cgroup_monitor *monitor);

#endif
