/* The time that the shell takes to start, which is no part of a command's. */
#ifndef TIMEM_PROGRAMS_BENCH_SHELL_START_H
#define TIMEM_PROGRAMS_BENCH_SHELL_START_H

#include "programs/bench/runner.h"

/* Zeroed if there is no shell. */
struct shell_start {
	double wall_s, cpu_s;
};

/* False if there are to be no more runs. */
bool shell_start_measure(struct shell_start *start, struct runner *runner);

/* Takes it off every run in the builders, unless some run is too brief for that. */
void shell_start_subtract(const struct shell_start *start, struct benchmarks *all);

#endif
