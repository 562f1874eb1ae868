/* Which processes and programs took the job's time and memory. Both lists are bounded. */
#ifndef TIMEM_RECORD_COSTS_H
#define TIMEM_RECORD_COSTS_H

#include "base/buf.h"
#include "base/proc.h"
#include "record/field.h"
#include "record/history.h"
#include "record/waits.h"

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

/*
 * A full list drops its cheapest entry, but never the one that held the most memory. Both take over
 * what the processes point to.
 */
void costs_add(struct costs *costs, const struct process_cost *process);
void costs_merge(struct costs *costs, struct costs *more);
void costs_drop_histories(struct costs *costs);
/* Puts the costliest first: by CPU time, then by memory. */
void costs_sort(struct costs *costs);

/* Its words as a shell would read them, in about `most` bytes; or else its name. */
void process_cost_describe(struct buf *out, const struct process_cost *process, size_t most);

#endif
