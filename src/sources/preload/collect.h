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
	bool has_spans; /* the segment has room for them */
};

/*
 * Regions, their spans, and the sums over libraries' calls. Returns, for each of SHM_NODES nodes,
 * its number in the record's regions or 0. That is to be freed, and is NULL if memory runs out.
 */
uint32_t *collect_regions(const struct collector *collector);
/* A part of that. False if memory runs out. */
bool collect_spans(const struct collector *collector, const uint32_t *ids);
/* Threads, the heaps, the components' names, and the notes. */
void collect_job_data(const struct collector *collector);

/* Copies a text from the shared memory, where it may lack its NUL. */
#define SHM_TEXT(to, from) snprintf(to, sizeof(to), "%.*s", (int)sizeof(from) - 1, from)

#endif
