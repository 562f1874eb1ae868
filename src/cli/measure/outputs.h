/* Everything that timem writes for one run: made ready before it, fed during it, finished after. */
#ifndef TIMEM_CLI_MEASURE_OUTPUTS_H
#define TIMEM_CLI_MEASURE_OUTPUTS_H

#include "cli/measure/live.h"
#include "cli/measure/request.h"
#include "cli/sink.h"
#include "run/run.h"

struct outputs {
	const struct options *options;
	const struct request *request;
	struct output {
		const char *pattern; /* NULL if it is not wanted */
		bool awaits_pid;
		bool failed;
		struct error failure;
		struct sink sink;
	} files[OUTPUT_KINDS];
	struct buf backlog; /* rows that the timeline's reader has not taken yet */
	struct live live;
	bool has_started; /* in a series, only the first run names files and heads the timeline */
};

/* Whether it fails or not, outputs_close follows. */
int outputs_open(struct outputs *outputs, const struct options *options,
		 const struct request *request, struct error *err);
/* The same when the run is over, and a path that fails is treated like a write that does. */
void outputs_open_afterwards(struct outputs *outputs, const struct options *options,
			     const struct request *request);
struct run_observer outputs_observer(struct outputs *outputs);
/* What cannot be written is named, and goes to stderr instead. */
void outputs_finish(struct outputs *outputs, const struct record *record);
void outputs_close(struct outputs *outputs);

#endif
