/*
 * The time in which no thread of the job could run, by its cause.
 *
 * How long comes from the kernel's counts: the time that threads ran or were runnable, over the
 * number that observations find runnable together. Why comes from the observations that find none.
 */
#ifndef TIMEM_SOURCES_PROCESS_IDLE_TIME_H
#define TIMEM_SOURCES_PROCESS_IDLE_TIME_H

#include "sources/process/root_cause.h"

/* The time between two observations. In seconds. */
struct interval {
	double span;
	double runnable;   /* summed over the threads */
	double least_busy; /* for which some thread surely was */
	double stopped;    /* for which timem was, and the job with it */
	bool has_unseen;   /* processes came and went, and their waits for a core are missing */
	struct job_state at_end;
};

/* Starts zeroed. */
struct idle_time {
	struct waits waits;
	bool is_idle;          /* at the last observation */
	uint8_t were_idle;     /* a bit for each of the last few */
	enum wait_cause cause; /* at the last that was */
	size_t runnable;       /* at the last that was not */
	/* Idle time with no observation near that found the job idle: by exact counts, and by
	 * others. */
	double unexplained, suspected;
	bool is_suspect; /* the last interval had much of that */
	unsigned observations;
};

void idle_time_add(struct idle_time *idle, const struct interval *interval);

/* The last interval, which ends in a run of the command. */
void idle_time_end(struct idle_time *idle, struct interval interval);

#endif
