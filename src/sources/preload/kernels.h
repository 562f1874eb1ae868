/* --preload=kernels: the table of abi/kernels_shm.h, from its making to the record. */
#ifndef TIMEM_SOURCES_PRELOAD_KERNELS_H
#define TIMEM_SOURCES_PRELOAD_KERNELS_H

#include "abi/kernels_shm.h"
#include "job/job.h"

/* Adds the variable that leads to it to `settings`. NULL, with a note, if it cannot be made. */
struct kernels_shm *kernels_create(struct job *job, uint64_t token, struct buf *settings);

/* Adds the variables that have runtimes load the module, from `directory`. */
void kernels_set_variables(struct buf *settings, const char *directory);
void kernels_set_cuda_variable(struct buf *settings, const char *directory);

/* `region_ids` has, for each node of preload_shm, its number in the record's regions, or 0. */
void kernels_collect(struct job *job, const struct kernels_shm *shm, const uint32_t *region_ids);

#endif
