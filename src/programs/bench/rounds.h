/* All the runs, from the first set-up to the last clean-up. */
#ifndef TIMEM_PROGRAMS_BENCH_ROUNDS_H
#define TIMEM_PROGRAMS_BENCH_ROUNDS_H

#include "programs/bench/runner.h"

/*
 * Leaves each command's series in its record, as far as the runs came. Of `runner`, only how they
 * ended is of use afterwards.
 */
void rounds_run(struct runner *runner, struct benchmarks *all);

#endif
