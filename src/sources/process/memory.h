/*
 * The memory of the whole tree, with shared pages counted once.
 *
 * Only smaps knows which pages are shared, and reading it costs milliseconds a gigabyte. So each
 * process has a share that a recount sets and that the cheap figures then carry forward, by rules
 * under which the sum can fall behind the truth but not pass it:
 *
 *  - anonymous pages that a process gains are new, since only a fork can share such pages;
 *  - pages that it loses come off its share;
 *  - after an exec all its anonymous pages are its own;
 *  - the tree holds at least the mapped pages of the process that has most.
 *
 * What the rules cannot place (copy-on-write, shared files, a sharer's exit) adds up as doubt, and
 * enough doubt calls for a recount.
 */
#ifndef TIMEM_SOURCES_PROCESS_MEMORY_H
#define TIMEM_SOURCES_PROCESS_MEMORY_H

#include "sources/process/tree.h"

/* Starts zeroed. Sizes in bytes. */
struct memory {
	uint64_t estimate;  /* as of the last scan */
	uint64_t steady;    /* the part that both of the last two scans saw */
	uint64_t spike;     /* a level between those two, known from a process's high-water mark */
	uint64_t plain_sum; /* with shared pages counted for each process */
	uint64_t doubt, fresh_doubt;
	uint64_t largest; /* the peak of the largest process */
	uint64_t virtual_size;
	bool lacks_rollup;
	bool refused; /* some process's smaps could not be read */
};

/* Call after each scan. */
void memory_update(struct memory *memory, struct tree *tree);

/* The most that the tree is likely to hold; the estimate itself if a recount is pointless. */
uint64_t memory_upper_bound(const struct memory *memory);

/*
 * Reads every process's smaps, unless `give_up` says to. A scan and an update must follow before
 * the figures are used: a sum of shares overshoots when sharers leave during the count, and only
 * `steady` is free of that.
 */
bool memory_recount(struct memory *memory, struct tree *tree, bool (*give_up)(void *context),
		    void *context);

#endif
