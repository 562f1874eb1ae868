/* What Slurm's variables say that this process was given. */
#ifndef TIMEM_SOURCES_LIMITS_SLURM_H
#define TIMEM_SOURCES_LIMITS_SLURM_H

#include "record/metric.h"

struct slurm_grant {
	double memory_bytes, cpus; /* NaN if they do not say */
	double asked_cpus;         /* NaN for a task that has more than it asked for */
	bool sole_task; /* no other task shares the request, so its use tells what to ask for */
};

/* `lookup` is getenv, or its like for another process. */
struct slurm_grant slurm_grant(const char *(*lookup)(void *context, const char *name),
			       void *context);

/* The entry for a node in a list such as "4(x2),3", which may be NULL; NaN if there is none. */
double slurm_entry_for_node(const char *list, uint64_t node);

#endif
