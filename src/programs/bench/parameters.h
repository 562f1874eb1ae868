/* The parameters of --parameter-scan and --parameter-list, and their values. */
#ifndef TIMEM_PROGRAMS_BENCH_PARAMETERS_H
#define TIMEM_PROGRAMS_BENCH_PARAMETERS_H

#include "programs/bench/options.h"

/* Commands times values. */
#define MOST_BENCHMARKS 10000

/* Starts zeroed. */
struct parameters {
	struct parameter {
		const char *name;
		char **values;
		size_t count;
	} * list;
	size_t count;
	size_t choices; /* the ways to choose a value of each */
};

int parameters_read(struct parameters *parameters, const struct bench_options *options,
		    struct error *err);
void parameters_free(struct parameters *parameters);

/* Adds the values of one choice. The first parameter varies fastest. False if memory runs out. */
bool parameters_choose(const struct parameters *parameters, size_t choice, struct tags *values);

/* Adds the text, with each value in the place of its {name}. A value is not searched again. */
void parameters_substitute(struct buf *out, const char *text, const struct tags *values);

#endif
