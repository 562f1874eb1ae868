/*
 * When to observe what the job waits for.
 *
 * An observation needs a scan, so it comes with each sample. In between, the processes' CPU clocks
 * show whether the job is still as busy, or still as idle; if neither, a scan is made for it.
 */
#ifndef TIMEM_SOURCES_PROCESS_WAIT_WATCH_H
#define TIMEM_SOURCES_PROCESS_WAIT_WATCH_H

#include "sources/process/idle_time.h"
#include "sources/process/memory_watch.h"

struct wait_watch {
	struct memory_watch *scans;
	struct idle_time idle;
	struct cpu_budget budget;
	int64_t due;
	int64_t checked, observed;
	size_t next_process;

	/* The job's counts, as far as `idle` has been told of them. In seconds. */
	double cpu, core_wait;
	uint64_t unseen_faults;
	unsigned continues; /* the SIGCONTs that timem had got */
};

void wait_watch_init(struct wait_watch *watch, struct memory_watch *scans);

/* Call after each scan that others have made, and when `due`. */
void wait_watch_check(struct wait_watch *watch);

/* For a row of the timeline: a wait is taken to have gone on since it was last checked. */
struct waits wait_watch_so_far(const struct wait_watch *watch);

/* After the last scan. */
void wait_watch_finish(struct wait_watch *watch, struct record *record);

#endif
