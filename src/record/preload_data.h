/* What the preloaded helper saw from inside the job's programs. */
#ifndef TIMEM_RECORD_PRELOAD_DATA_H
#define TIMEM_RECORD_PRELOAD_DATA_H

#include "base/modules.h"
#include "record/metric.h"

#include <sys/types.h>

#define COMPONENTS_MOST 4
#define COMPONENT_LABEL_SIZE 32
#define REGIONS_MOST 32768
#define THREADS_MOST 16384
#define DEPTH_MOST 256

/* A part of one of the record's counters. */
struct count {
	double value, coverage;
};

struct heap_use {
	double allocations, allocated_bytes, peak_bytes;
};

struct thread_use {
	int rank;
	pid_t pid, tid;
	char name[16];
	double cpu_s;
	struct count *counts; /* one for each of the record's counters */
};

/* Figures include those of the regions inside, and are summed over threads and processes. */
struct region {
	char *name;
	enum frame_kind kind;
	unsigned depth; /* 0 at the top */
	double calls, wall_s, cpu_s, barrier_wait_s;
	double ranks, longest_wall_s; /* under timem-mpi: how many entered it, and the most that one
					 spent */
	double gpu_energy_j, gpu_mean_power_w, gpu_peak_memory_bytes;
	struct heap_use heap[HEAP_KINDS];
	double components[COMPONENTS_MOST];
	struct count *counts;
};

/* The calls of one function of a library. */
struct call_sum {
	char *name;
	enum frame_kind kind;
	double calls, wall_s, bytes;
};

struct preload_data {
	bool asked;       /* --preload was given */
	bool loaded;      /* into some program */
	unsigned modules; /* a bit for each that was named */
	struct thread_use *threads;
	size_t thread_count;
	struct region *regions; /* each before those inside it */
	size_t region_count;
	struct call_sum *calls;
	size_t call_count;
	struct heap_use heap[HEAP_KINDS];
	struct component {
		char name[COMPONENT_LABEL_SIZE], unit[COMPONENT_LABEL_SIZE];
	} components[COMPONENTS_MOST]; /* the name is empty if it did not load */
};

extern const char *const heap_names[HEAP_KINDS];
extern const char *const module_names[MODULE_COUNT];
extern const char *const frame_kind_names[FRAME_KINDS];

static inline bool preload_has(const struct preload_data *preload, enum module module)
{
	return preload->modules >> module & 1;
}

void preload_data_free(struct preload_data *preload);

#endif
