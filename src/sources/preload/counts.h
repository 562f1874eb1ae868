/* Counters for threads and regions: what each thread is to open, and what that comes to. */
#ifndef TIMEM_SOURCES_PRELOAD_COUNTS_H
#define TIMEM_SOURCES_PRELOAD_COUNTS_H

#include "abi/preload_shm.h"
#include "job/job.h"
#include "sources/counters/counter_set.h"

/* Starts zeroed. */
struct counts {
	size_t count;
	struct listed_counter {
		const struct counter_entry *entry;
		unsigned kind; /* of core */
	} list[SHM_COUNTERS];
};

/* Puts on the board the events that the counters source has opened, as far as there is room. */
void counts_plan(struct counts *counts, struct job *job, struct preload_shm *shm);

/*
 * One for each of the record's counters, to be freed; NULL if memory runs out. `readings` may be
 * NULL if there are none. `share` is the part of the CPU time that they cover.
 */
struct count *counts_work_out(const struct counts *counts, const struct job *job,
			      const struct shm_counter_reading *readings, double share);

#endif
