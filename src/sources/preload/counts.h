/* Counters for threads and regions: what each thread is to open, and the counts that follow from
 * its readings. */
#ifndef TIMEM_SOURCES_PRELOAD_COUNTS_H
#define TIMEM_SOURCES_PRELOAD_COUNTS_H

#include "abi/preload_shm.h"
#include "job/job.h"
#include "sources/counters/counters_source.h"

/* Starts zeroed, but for `source`. */
struct counts {
	const struct counters_state *source; /* NULL if it is not open */
	size_t count;
	struct listed_counter {
		const struct counter_entry *entry;
		unsigned kind; /* of core */
	} list[SHM_COUNTERS];
};

/* Lists in the shared memory the events that the counters source has opened, as far as there is
 * room. */
void counts_plan(struct counts *counts, struct job *job, struct preload_shm *shm);

/*
 * One for each of the record's counters, to be freed; NULL if memory runs out. `readings` may be
 * NULL if there are none. `share` is the part of the CPU time that they cover.
 */
struct count *counts_from_readings(const struct counts *counts, const struct job *job,
				   const struct shm_counter_reading *readings, double share);

#endif
