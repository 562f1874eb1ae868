/* Which processes and programs took the job's time and memory. Both lists are bounded. */
#ifndef TIMEM_RECORD_COSTS_H
#define TIMEM_RECORD_COSTS_H

#include "base/proc.h"
#include "record/field.h"

#define COSTS_MOST_PROCESSES 100
#define COSTS_MOST_PROGRAMS 256

struct process_cost {
#include "record/fields/process.def"
};

struct program_cost {
#include "record/fields/program.def"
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

#endif
