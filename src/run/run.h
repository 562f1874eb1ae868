/* Running one command, or watching one process, from the first source opened to the last closed. */
#ifndef TIMEM_RUN_RUN_H
#define TIMEM_RUN_RUN_H

#include "base/error.h"
#include "job/plan.h"
#include "job/signals.h"
#include "record/record.h"

/* For outputs that are written while the job runs. Any hook may be NULL. */
struct run_observer {
	void *context;
	void (*started)(void *context, const struct record *record);
	void (*row)(void *context, const struct record *record, const struct row *row);
	/* For a warning that cannot wait for the end. */
	void (*warn)(const struct note *note);

	/*
	 * For a measurement that ends before the command does. If `accepts_finalize` is set, it is
	 * asked whenever the descriptor `finalize_fd` is readable. Once it agrees, the record is
	 * concluded as of that moment, and all that changes after `concluded_early` is its exit.
	 */
	int finalize_fd;
	bool (*accepts_finalize)(void *context);
	void (*concluded_early)(void *context);
};

/* Fails only before the command has started. From then on, a failure becomes a note. */
int run(const struct plan *plan, struct signals *signals, const struct run_observer *observer,
	struct record *record, struct error *err);

#endif
