/* What kept the job from its cores: a CPU quota, and other programs. */
#ifndef TIMEM_SOURCES_LIMITS_CONTENTION_H
#define TIMEM_SOURCES_LIMITS_CONTENTION_H

#include "job/source.h"
#include "sources/limits/cgroup.h"

/* Starts zeroed. */
struct contention {
	struct cgroup quota; /* the group that sets it; of version 0 if none does */
	bool has_controller;
	struct cgroup_throttling throttling;
	bool is_marked;
	double others_before_s;
};

/* Takes over `cpu`, whose tightest quota is `cores`. */
void contention_begin(struct contention *contention, struct cgroup *cpu, double cores);
/* Starts to count other programs' use, once the job is old enough. */
void contention_mark(struct contention *contention, const struct job *job);
void contention_finish(const struct contention *contention, const struct job *job);

#endif
