/* The standard input, output and error of the commands. */
#ifndef TIMEM_PROGRAMS_BENCH_STREAMS_H
#define TIMEM_PROGRAMS_BENCH_STREAMS_H

#include "programs/bench/options.h"

/* The lists are as in struct plan. */
struct streams {
	int of_commands[3], of_hooks[3];
	const char *input_file, *output_file; /* or NULL */
	int null, pipe;
};

/* Call before anything is run. Whether it fails or not, streams_close follows. */
int streams_open(struct streams *streams, const struct bench_options *options, struct error *err);
/* Opens the files anew: each run reads all its input, and replaces the output of the last. */
int streams_begin_run(struct streams *streams, struct error *err);
void streams_close(struct streams *streams);

#endif
