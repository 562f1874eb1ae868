/* A series in the making: which of its runs count, and when it must end. */
#ifndef TIMEM_CLI_MEASURE_SERIES_BUILDER_H
#define TIMEM_CLI_MEASURE_SERIES_BUILDER_H

#include "cli/measure/record_spool.h"
#include "job/signals.h"

#define SERIES_MOST_RUNS 100000

/* The caller sets the first three, and of `series` only `planned` and `warmups`. */
struct series_builder {
	struct series series; /* its runs are in the spool */
	struct record_spool *spool;
	bool ignores_failure;
	int done; /* warm-ups included */
	size_t spooled;
	struct error failure; /* other than a run's, which has ended the series */
};

/*
 * Copies a run, unless it is a warm-up that went well and that `may_go_on`. Returns false if the
 * series has to end here: the run failed, a signal asked for that, or there is a `failure`.
 */
bool series_builder_add(struct series_builder *builder, const struct record *run,
			const struct signals *signals, bool may_go_on);

/* Once the spool is drained: moves the series into `record`, which is rebuilt from it. */
void series_builder_conclude(struct series_builder *builder, struct record *record);

/*
 * Runs a command that is not measured, such as that of --prepare. `streams` is as in struct plan.
 * Fails, naming the `option`, unless the command succeeds.
 */
int run_unmeasured(const char *option, char *const *argv, const int *streams,
		   struct signals *signals, struct error *err);

#endif
