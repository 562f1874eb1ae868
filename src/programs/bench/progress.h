/* The progress bar, on stderr. */
#ifndef TIMEM_PROGRAMS_BENCH_PROGRESS_H
#define TIMEM_PROGRAMS_BENCH_PROGRESS_H

#include "cli/measure/live.h"
#include "programs/bench/options.h"

struct progress_bar {
	struct live live;
	int64_t due; /* NEVER if there is to be no bar */
};

void progress_init(struct progress_bar *bar, const struct bench_options *options);

/* False while the last line is recent, so that brief runs do not pay for the next. */
bool progress_is_due(const struct progress_bar *bar);

/* `done` of `total` steps have taken `elapsed_s`. `what` is printable ASCII. */
void progress_show(struct progress_bar *bar, const char *what, double done, double total,
		   double elapsed_s);

#endif
