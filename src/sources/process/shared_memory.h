/*
 * The job's shared memory, whether or not a living process has touched it.
 *
 * A process may fill an opaque object (shared_objects.h) and let go of it before it is listed.
 * Its page faults tell the most that it left there. The machine's count of shared memory tells the
 * least, until another program has been seen to move that count. The rest is a doubt, since another
 * may have freed as much meanwhile, unless the count has never shown the job to leave anything.
 */
#ifndef TIMEM_SOURCES_PROCESS_SHARED_MEMORY_H
#define TIMEM_SOURCES_PROCESS_SHARED_MEMORY_H

#include "sources/process/machine_memory.h"
#include "sources/process/shared_objects.h"

/* What the job did between two scans. All sizes are in bytes. */
struct shared_activity {
	uint64_t faulted, unseen; /* by all processes, and by those that no scan saw do it */
	uint64_t written;
	struct machine_memory before; /* just before the second scan */
};

/* Starts zeroed, but for `objects`. */
struct shared_memory {
	struct shared_objects objects;
	struct shared_totals known;
	uint64_t inferred; /* from the machine's count */
	uint64_t doubt;
	uint64_t unplaced; /* may be in files that the job wrote and closed unseen */
	uint64_t released; /* since the last scan, whether or not a process had it resident */
	bool is_machine_noisy;
	bool is_behind; /* some processes were not listed in time */

	bool has_begun;
	uint64_t machine_at_start, machine_at_update, machine_at_scan;
	uint64_t machine_risen, written; /* since the start */
	uint64_t last_activity;
	uint64_t hidden; /* what processes may have left in opaque objects */
	bool has_hidden_pages;
	uint64_t most; /* of the known and the hidden together */

	/* From the last listing. */
	uint64_t stray;   /* of the machine's count, what no known object explains */
	uint64_t pending; /* gained by the processes that there was no time for */
	uint64_t most_hidden;
};

/*
 * Call after each scan, and before memory_update. Lists processes only when shared memory has
 * moved, and only for as long as `allowed`. Returns true if it listed any.
 */
bool shared_memory_update(struct shared_memory *shared, struct tree *tree,
			  struct machine_reader *machine, const struct shared_activity *activity,
			  int64_t allowed);

#endif
