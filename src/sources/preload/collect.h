/* From the shared memory, which survivors may still be writing, to the record. */
#ifndef TIMEM_SOURCES_PRELOAD_COLLECT_H
#define TIMEM_SOURCES_PRELOAD_COLLECT_H

#include "sources/preload/counts.h"
#include "sources/preload/gpu_share.h"

struct collector {
	struct job *job;
	const struct preload_shm *shm;
	const struct counts *counts;
	const struct thread_monitor *monitor;
	const struct gpu_share *gpu_share;
	uint32_t *region_ids; /* gets each node's number in the record's regions; or NULL */
};

/* Regions, and the sums over libraries' calls. */
void collect_regions(const struct collector *collector);
/* Threads, the heaps, the components' names, and the notes. */
void collect_job_data(const struct collector *collector);

/* Copies a text from the shared memory, where it may lack its NUL. */
#define SHM_TEXT(to, from) snprintf(to, sizeof(to), "%.*s", (int)sizeof(from) - 1, from)

#endif
