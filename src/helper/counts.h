/* Counters for threads and regions: what each thread is to open, and what that comes to. */
#ifndef TIMEM_HELPER_COUNTS_H
#define TIMEM_HELPER_COUNTS_H

#include "counter/panel.h"
#include "run/job.h"

/* Starts zeroed. */
struct counts {
	size_t tap_count;
	struct counts_tap {
		const struct dial *dial;
		unsigned kind; /* of core */
	} taps[BOARD_TAPS];
};

/* Puts on the board the events that the counters source has opened, as far as there is room. */
void counts_plan(struct counts *counts, struct job *job, struct board *board);

/*
 * One for each of the record's counters, to be freed; NULL if memory runs out. `readings` may be
 * NULL if there are none. `share` is the part of the CPU time that they cover.
 */
struct count *counts_work_out(const struct counts *counts, const struct job *job,
			      const struct board_tap_reading *readings, double share);

#endif
