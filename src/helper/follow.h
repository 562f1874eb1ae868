/*
 * Following the board's threads from outside. A thread that is killed cannot take its own last
 * reading, so timem's latest stands in for it.
 */
#ifndef TIMEM_HELPER_FOLLOW_H
#define TIMEM_HELPER_FOLLOW_H

#include "base/buf.h"
#include "wire/preload.h"

#include <sys/types.h>

/* Starts zeroed. */
struct follow {
	/* One for each of the board's slots. */
	struct sighting {
		int64_t wall_ns, cpu_ns;
		char name[16]; /* empty if it was never read */
		bool gone;
		bool exact; /* it was read after the thread's end */
	} * sightings;
	size_t count;
	struct buf text;
};

/* Looks at the running threads, or only at those of the zombie `ended`. False if it saw none. */
bool follow_look(struct follow *follow, const struct board *board, pid_t ended);

/* The latest that is known of a thread, from any side. */
struct board_reading follow_latest(const struct follow *follow, const struct board_thread *slot,
				   size_t index);

void follow_free(struct follow *follow);

#endif
