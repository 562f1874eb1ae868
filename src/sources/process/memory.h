/*
 * Bounds on the memory that the tree's processes have resident, with shared pages counted once.
 *
 * Only smaps knows which pages are shared, and reading it costs milliseconds a gigabyte. So a
 * recount (recount.h) sets the bounds of page_pool.h, and the cheap figures carry them forward:
 *
 *  - anonymous pages that a process gains are new, since only a fork can share such pages;
 *  - any other page that it gains, and any that it faults on, may be new;
 *  - pages that it loses come off its share, but may live on in another process;
 *  - after an exec all its anonymous pages are its own.
 *
 * Shared memory outlives the processes that touch it, so shared_memory.h counts that.
 */
#ifndef TIMEM_SOURCES_PROCESS_MEMORY_H
#define TIMEM_SOURCES_PROCESS_MEMORY_H

#include "sources/process/tree.h"

/* What happened between two scans, summed over the processes. All sizes are in bytes. */
struct memory_flow {
	uint64_t gained, lost; /* by those that still run, from one scan to the other */
	uint64_t risen;        /* the most that they can have been above the first scan */
	uint64_t released;     /* the most that all processes can have been above the second */
	uint64_t spiked;       /* how far high-water marks show them to have been above it */
	uint64_t ended;        /* faulted in by those that ended, after they were last seen */
	uint64_t uncounted;    /* what forks may have kept from a recount just before the second */
	/* A level that was reached in between, and the part of it that was needed. */
	uint64_t spike, spike_needed;
};

/* What only the whole job's and the machine's counts tell of the time between two scans. */
struct memory_faults {
	uint64_t unseen; /* faults of processes that no scan saw make them */
	/* Bytes of transparent huge pages that the job was given. */
	uint64_t huge_least, huge_most;
};

/* Starts zeroed. */
struct memory {
	struct page_pools pools;
	struct memory_flow flow;
	bool is_recounted;       /* since the last update */
	uint64_t largest_shared; /* the most shared memory that one process has resident */
	uint64_t page_tables, locked_files;
	uint64_t virtual_size;
	bool files_include_shared; /* before Linux 4.5 */
	/* The peak of the largest process, and how much of it was not pages of files. */
	uint64_t largest, largest_needed;
};

/* Call after each scan. */
void memory_update(struct memory *memory, struct tree *tree, const struct memory_faults *faults);

/* Sets the pools' bounds from the processes' pages. */
void memory_total(struct memory *memory, struct tree *tree);

/* How much of a rise was anonymous, given the bytes that its faults account for at a page each. */
uint64_t memory_anonymous_part(uint64_t rise, uint64_t faulted);

#endif
