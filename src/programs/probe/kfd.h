/* What AMD's compute driver shows in /sys: its GPUs in the runtime's order, and who uses them. */
#ifndef TIMEM_PROGRAMS_PROBE_KFD_H
#define TIMEM_PROGRAMS_PROBE_KFD_H

#include "base/error.h"
#include "programs/probe/members.h"

struct kfd_gpu {
	uint64_t id;
	uint64_t unique_id; /* or 0 */
	uint64_t domain;
	uint64_t location; /* bus << 8 | device << 3 | function or partition */
	uint64_t render_minor;
	bool is_withheld; /* from this container: the runtime neither uses nor numbers it */
};

/* Lists the GPUs that no device cgroup hides, and returns how many there are. */
size_t kfd_list(struct kfd_gpu gpus[GPUS_MOST]);

/* The VRAM that the job's processes hold on one GPU. */
int kfd_job_memory(const struct kfd_gpu *gpu, struct members *members, double *bytes,
		   struct error *err);

#endif
