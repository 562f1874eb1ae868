/* The makers of GPUs, and whether this machine has any of theirs, told without their libraries. */
#ifndef TIMEM_SOURCES_GPU_VENDOR_H
#define TIMEM_SOURCES_GPU_VENDOR_H

#include "abi/gpu_shm.h"

#define KFD_ROOT "/sys/class/kfd/kfd"
#define KFD_NODES KFD_ROOT "/topology/nodes"

struct vendor_info {
	const char *name; /* as in the record */
	const char *library;
	bool has_files; /* the driver's own files can stand in for the library */
	bool (*is_present)(void);
};

extern const struct vendor_info vendor_info[VENDOR_COUNT];

/* True if LD_LIBRARY_PATH has NVML: whoever put it there knows of a GPU with no device node. */
bool vendor_nvml_is_on_path(void);

#endif
