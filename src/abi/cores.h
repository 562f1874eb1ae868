/* `timem-probe cores` sends one message: which core each CPU of the machine belongs to. */
#ifndef TIMEM_ABI_CORES_H
#define TIMEM_ABI_CORES_H

#include "base/cpuset.h"

#define CORES_VERSION 1

struct cores_answer {
	uint32_t version;
	/* By the kernel's number of the CPU: 1 + hwloc's number of the core, or 0 if unknown. */
	uint16_t core_of[CPUSET_SIZE];
};

#endif
