/* librocm_smi64, whichever version of ROCm it comes from. */
#ifndef TIMEM_PROGRAMS_PROBE_ROCM_H
#define TIMEM_PROGRAMS_PROBE_ROCM_H

#include "record/gpu.h"
#include "sources/gpu/gpu_stats.h"

/* A device is given by the library's index. Each call is false if it has no answer. */
struct rocm {
	/* The PCI domain is in the upper half, and the location in the lower. */
	bool (*address)(uint32_t index, uint64_t *address);
	bool (*name)(uint32_t index, char name[GPU_NAME_SIZE]);
	/* Any level but the job's memory. */
	bool (*level)(uint32_t index, enum gpu_quantity quantity, double *value);
	bool (*energy)(uint32_t index, uint64_t *ticks);
	uint32_t count;
};

/* Finds the library and initializes it. `rocm` is left as it was after a failure. */
int rocm_open(struct rocm *rocm, struct error *err);

#endif
