/* Following the job's memory cgroup through a run: its peak, and the OOM killer. */
#ifndef TIMEM_LIMITS_WATCH_H
#define TIMEM_LIMITS_WATCH_H

#include "limits/tenancy.h"

struct memory_watch {
	struct cgroup cgroup;
	int64_t next_look;

	bool counts_kills;
	bool machine_wide; /* the count is the whole machine's */
	uint64_t kills_before, kills;
	int64_t last_kill_seen;

	double peak_before, held_before, highest;
	bool tenancy_tried, tenancy_known;
	struct pid_list neighbours; /* early in the run */
};

/* Before the command starts. The watch takes over `cgroup`. */
void memory_watch_begin(struct memory_watch *watch, const struct cgroup *cgroup);
void memory_watch_look(struct memory_watch *watch, struct job *job);
void memory_watch_finish(struct memory_watch *watch, struct job *job);
void memory_watch_free(struct memory_watch *watch);

#endif
