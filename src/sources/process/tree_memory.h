/* All that is kept of the tree's memory from one scan to the next. */
#ifndef TIMEM_SOURCES_PROCESS_TREE_MEMORY_H
#define TIMEM_SOURCES_PROCESS_TREE_MEMORY_H

#include "sources/process/memory_peaks.h"
#include "sources/process/recount.h"
#include "sources/process/unreaped_usage.h"

/* Starts zeroed, but for `peaks` and `shared`. */
struct tree_memory {
	struct machine_reader machine;
	struct memory resident;
	struct shared_memory shared;
	struct other_programs others;
	struct recount recount;
	struct memory_peaks peaks;
	uint64_t written;          /* by the job, up to the last scan */
	int64_t listing_allowed;   /* for the next update of `shared` */
	int64_t spent_on_listings; /* CPU time, until the owner clears it */
};

/* Call with a reading of the machine from just before each scan, and then after the scan. */
void tree_memory_prepare(struct tree_memory *memory, struct tree *tree,
			 const struct machine_memory *before);
void tree_memory_update(struct tree_memory *memory, struct tree *tree,
			const struct unreaped_usage *usage, const struct machine_memory *before,
			int64_t now);

/* Fills in the rest of `ending`, and sets the record's figures of memory. */
void tree_memory_record(struct tree_memory *memory, struct memory_ending *ending,
			struct record *record);

void tree_memory_free(struct tree_memory *memory);

#endif
