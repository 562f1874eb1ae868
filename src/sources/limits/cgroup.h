/* The control groups of a process, version 1 or 2 or a mix, and what their files say. */
#ifndef TIMEM_SOURCES_LIMITS_CGROUP_H
#define TIMEM_SOURCES_LIMITS_CGROUP_H

#include "job/proc_reader.h"

/* Where a process stands in the hierarchy of one controller. */
struct cgroup {
	int version; /* 0 if the controller is not mounted */
	struct buf directory;
	size_t mount_len; /* of the directory's first part, which names the mount */
};

/* From the texts of /proc/PID/cgroup and /proc/self/mountinfo. */
void cgroup_locate(struct cgroup *cgroup, const char *controller, const char *memberships,
		   const char *mounts);
/* True if the group is where nearly every system mounts it. That spares the long list of mounts. */
bool cgroup_locate_as_usual(struct cgroup *cgroup, const char *controller, const char *memberships);
void cgroup_free(struct cgroup *cgroup);

/* The tightest limit of the group and its ancestors; NaN if there is none. */
double cgroup_memory_limit(const struct cgroup *memory);
double cgroup_cpu_limit(const struct cgroup *cpu);

/* Makes `cpu` the ancestor whose quota is `cores`. */
void cgroup_go_to_quota(struct cgroup *cpu, double cores);

/* Both since the group was made. */
struct cgroup_throttling {
	double seconds;             /* summed over the CPUs */
	double throttled_periods_s; /* the length of the periods in which it was throttled */
};

bool cgroup_throttling(const struct cgroup *cpu, struct cgroup_throttling *throttling);

/* Each is false where the kernel does not give the figure. */
bool cgroup_memory_now(const struct cgroup *memory, uint64_t *bytes);
bool cgroup_memory_peak(const struct cgroup *memory, uint64_t *bytes);
/* How many of the group's processes the OOM killer has ended, ever. */
bool cgroup_oom_kills(const struct cgroup *memory, uint64_t *count);

/* True for the root of the whole machine, as opposed to that of a container. */
bool cgroup_is_root(const struct cgroup *memory);

/* Lists the processes of the group and of the groups below it. */
bool cgroup_members(const struct cgroup *cgroup, struct pid_list *out);

#endif
