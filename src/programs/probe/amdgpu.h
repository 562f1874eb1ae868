/* The figures of an AMD GPU, from the files of the amdgpu driver in /sys. */
#ifndef TIMEM_PROGRAMS_PROBE_AMDGPU_H
#define TIMEM_PROGRAMS_PROBE_AMDGPU_H

#include "record/gpu.h"
#include "sources/gpu/gpu_stats.h"

/* A device is given by `minor`, the N of its render node /dev/dri/renderDN. */

/* The product's name, or else its PCI device id as "0x74a1", or else "". */
void amdgpu_name(unsigned minor, char name[GPU_NAME_SIZE]);

/* Any level but the job's memory. */
int amdgpu_read_level(unsigned minor, enum gpu_quantity quantity, double *value, struct error *err);

int amdgpu_read_energy(unsigned minor, uint64_t *ticks, struct error *err);

/* Finds the energy counter in the binary file gpu_metrics. */
int amdgpu_parse_energy(const char *table, size_t size, uint64_t *ticks, struct error *err);

#endif
