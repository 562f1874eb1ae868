/*
 * The tree's memory at one scan: the bounds of memory.h and shared_memory.h, narrowed by the
 * machine's count of anonymous pages.
 *
 * That count is the job's pages and everyone else's. Others' can rise only by page faults, which
 * the kernel counts too, so where they make few, a rise of the count is the job's. That follows
 * copy-on-write without a recount. Others' can fall without a trace, so a count that stays low
 * clears the job only while nobody else has been seen to move it.
 */
#ifndef TIMEM_SOURCES_PROCESS_MEMORY_LEVEL_H
#define TIMEM_SOURCES_PROCESS_MEMORY_LEVEL_H

#include "sources/process/memory.h"
#include "sources/process/shared_memory.h"

/* Sizes in bytes. */
struct memory_level {
	uint64_t least, most; /* resident */
	uint64_t needed, needed_most;
	uint64_t swap;
	uint64_t inferred;     /* of `least` and `needed`: shared_memory.h */
	uint64_t unplaced;     /* of `needed_most`: likewise */
	uint64_t code_doubt;   /* of `most`: different programs may use the same libraries */
	uint64_t doubt;        /* what a recount could add */
	uint64_t remote_doubt; /* beyond that, if the machine's count misleads */
	uint64_t left_out;     /* gained during the scan, while another may have freed as much */
};

/* The readings on each side of a scan, and the job's page faults as that found them. */
struct scan_readings {
	struct machine_memory before, after;
	uint64_t job_faults;
	int64_t time;
};

/* What is known of other programs' anonymous memory. Starts zeroed. */
struct other_programs {
	struct scan_readings last;
	int64_t most_beyond_faults; /* its upper bound, less all that their faults have brought in
				     */
	int64_t least;
	int64_t noisy_until;
	uint64_t last_released;
};

/* The least that other programs have faulted in since the last level, in bytes. */
uint64_t other_programs_faulted(const struct other_programs *others,
				const struct scan_readings *now);

struct memory_level memory_level_find(struct other_programs *others,
				      const struct scan_readings *now, uint64_t slack,
				      const struct memory *memory,
				      const struct shared_memory *shared);

#endif
