/* Which processes and programs took the job's time and memory. Both lists are bounded. */
#ifndef TIMEM_RECORD_COSTS_H
#define TIMEM_RECORD_COSTS_H

#include "base/proc.h"

#define COSTS_MOST_PROCESSES 100
#define COSTS_MOST_PROGRAMS 256

struct process_cost {
	char name[PROC_NAME_SIZE];
	int rank;
	pid_t pid, parent;
	double cpu_s;
	double peak_memory_bytes;
	double start_s, end_s; /* when it was first and last seen */
};

/* All the processes of one name. */
struct program_cost {
	char name[PROC_NAME_SIZE];
	uint64_t processes;
	double cpu_s;
	double peak_memory_bytes; /* of the largest */
};

struct costs {
	struct process_cost *processes;
	size_t process_count;
	struct program_cost *programs;
	size_t program_count;
};

/* A full list drops its cheapest entry, but never the one that held the most memory. */
void costs_add(struct costs *costs, const struct process_cost *process);
void costs_merge(struct costs *costs, const struct costs *more);
/* Puts the costliest first: by CPU time, then by memory. */
void costs_sort(struct costs *costs);
void costs_free(struct costs *costs);

#endif
