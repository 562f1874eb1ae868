/* Everything that timem writes for one run: made ready before it, fed during it, finished after. */
#ifndef TIMEM_CLI_MEASURE_OUTPUTS_H
#define TIMEM_CLI_MEASURE_OUTPUTS_H

#include "cli/measure/live.h"
#include "cli/measure/options.h"
#include "cli/sink.h"
#include "run/run.h"

struct outputs {
	const struct output_plan *plan;
	struct output_file {
		const char *pattern; /* NULL if it is not wanted */
		const struct output_format *format;
		struct output
			output; /* during the run, its text is rows that are not yet written */
		bool awaits_pid;
		bool failed;
		struct error failure;
		struct sink sink;
	} files[OUTPUT_KINDS];
	struct live live;
	bool has_started; /* in a series, only the first run names files and writes headers */
};

/* Whether it fails or not, outputs_close follows. */
int outputs_open(struct outputs *outputs, const struct output_plan *plan, struct error *err);
/* The same when the run is over, and a path that fails is treated like a write that does. */
void outputs_open_afterwards(struct outputs *outputs, const struct output_plan *plan);
struct run_observer outputs_observer(struct outputs *outputs);
/* What cannot be written is named, and goes to stderr instead. */
void outputs_finish(struct outputs *outputs, const struct record *record);
void outputs_close(struct outputs *outputs);

#endif
