/* Running the command once, or as often as --warmup and --repeat say. */
#ifndef TIMEM_CLI_MEASURE_REPEAT_H
#define TIMEM_CLI_MEASURE_REPEAT_H

#include "cli/measure/options.h"
#include "run/run.h"

/*
 * `edit`, unless it is NULL, gets the record of each run of a series, and may change it. If it
 * returns false the series ends there, and even a warm-up counts as a run.
 */
struct run_editor {
	bool (*edit)(void *context, struct record *run);
	void *context;
};

struct repeat {
	const struct options *options;
	struct signals *signals;
	const struct run_observer *observer;
	struct run_editor editor;
};

/* Like run, for a `record` that has its command. It fails only if the command has never started. */
int repeat_run(const struct repeat *repeat, struct record *record, struct error *err);

/* Gives a reason to every figure that is unmeasured because nobody asked for it. */
void explain_unrequested(struct record *record, const struct options *options);

#endif
