/* What the collectors of OpenCL, CUDA and HIP share: the table of abi/kernels_shm.h. */
#ifndef TIMEM_LIBPRELOAD_MODULES_KERNELS_TABLE_H
#define TIMEM_LIBPRELOAD_MODULES_KERNELS_TABLE_H

#include "abi/kernels_shm.h"
#include "libpreload/module.h"

/* A runtime may load the module through its variable after a script has dropped LD_PRELOAD. */
#pragma weak timem_helper_api

/* Stands for the region of work that was launched during a pause, and does not count. */
#define REGION_PAUSED UINT32_MAX

/* NULL until table_attach has succeeded. */
extern struct kernels_shm *table;

/* True if timem asked for the module, and its table can be reached. Nothing below works before. */
bool table_attach(void);

/* A warning for the report. */
void table_note(const char *format, ...) PRINTF_LIKE(1, 2);

/* The region that work belongs to if the calling thread launches it now; or REGION_PAUSED. */
uint32_t table_launching_region(void);

/* The entry of a device, for `device` in a key. `name` may be empty. 0 if there is no room. */
uint32_t table_device(enum device_runtime runtime, uint32_t number, const char *name);

/* Counts a launch or a copy, and gives its entry. 0 if it was paused, or there is no room. */
uint32_t table_count(struct kernels_key key, const char *name, uint64_t bytes);

/*
 * Adds the time of one that was counted, unless the runtime failed to take it. The times are on the
 * runtime's clock, and adding `offset` puts them on CLOCK_MONOTONIC.
 */
void table_time(uint32_t entry, uint64_t start, uint64_t end, uint64_t offset);

#endif
