/* What the preloaded helper saw from inside the job's programs. */
#ifndef TIMEM_METRIC_INSIDE_H
#define TIMEM_METRIC_INSIDE_H

#include "metric/metric.h"
#include "wire/preload.h"

#include <sys/types.h>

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
	enum node_kind kind;
	unsigned depth; /* 0 at the top */
	double calls, wall_s, cpu_s, barrier_wait_s;
	double ranks, longest_wall_s; /* under timem-mpi: how many entered it, and the most that one
					 spent */
	double gpu_energy_j, gpu_mean_power_w, gpu_peak_memory_bytes;
	struct heap_use heap[HEAP_KINDS];
	double components[BOARD_COMPONENTS];
	struct count *counts;
};

/* The calls of one function of a library. */
struct call_sum {
	char *name;
	enum node_kind kind;
	double calls, wall_s, bytes;
};

struct inside {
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
		char name[BOARD_LABEL_SIZE], unit[BOARD_LABEL_SIZE];
	} components[BOARD_COMPONENTS]; /* the name is empty if it did not load */
};

extern const char *const heap_names[HEAP_KINDS];
extern const char *const module_names[MODULE_COUNT];
extern const char *const node_kind_names[NODE_KINDS];

static inline bool inside_has(const struct inside *inside, enum module module)
{
	return inside->modules >> module & 1;
}

void inside_free(struct inside *inside);

#endif
