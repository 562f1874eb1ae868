/* Reading smaps, to bring the bounds of memory.h together again. */
#ifndef TIMEM_SOURCES_PROCESS_RECOUNT_H
#define TIMEM_SOURCES_PROCESS_RECOUNT_H

#include "sources/process/memory.h"

/* Starts zeroed. */
struct recount {
	bool lacks_rollup;
	bool was_refused; /* some process's smaps could not be read */
	bool has_put_off; /* the last one left a process to the next, which may tell more */
};

/* The CPU time that a recount is expected to take. */
int64_t recount_cost(const struct tree *tree);

/*
 * Returns false, with nothing changed, if `give_up` says to. A scan and an update must follow
 * before the lower bounds are used: a sum of shares overshoots when sharers leave during the count.
 */
bool recount_memory(struct recount *recount, struct memory *memory, struct tree *tree,
		    bool (*give_up)(void *context), void *context);

#endif
