/* The interface of a vendor's library. A process opens one back end, once, and never closes it. */
#ifndef TIMEM_PROGRAMS_PROBE_BACKEND_H
#define TIMEM_PROGRAMS_PROBE_BACKEND_H

#include "base/error.h"
#include "programs/probe/members.h"
#include "record/gpu.h"
#include "sources/gpu/gpu_stats.h"

/* The job's GPUs, in the order in which the job numbers them. */
struct job_gpus {
	struct gpu_identity gpus[GPUS_MOST];
	size_t count;
	struct error caveat; /* why the list may not be the job's; empty if it is */
};

struct gpu_backend {
	/* Loads the library and fills in a zeroed list. Finding no GPU is a failure. */
	int (*open)(struct job_gpus *list, struct error *err);
	/* Sets one quantity of the reading, or leaves it alone and fails. */
	int (*read)(size_t gpu, enum gpu_quantity quantity, struct members *members,
		    struct gpu_reading *reading, struct error *err);
};

extern const struct gpu_backend amd_backend, nvidia_backend;

#endif
