/* One run of a command, with the commands around it. */
#ifndef TIMEM_PROGRAMS_BENCH_RUNNER_H
#define TIMEM_PROGRAMS_BENCH_RUNNER_H

#include "programs/bench/benchmarks.h"
#include "programs/bench/streams.h"

#define STATUS_COMMAND_FAILED 1

struct runner {
	struct benchmarks *all;
	struct signals signals;
	struct streams streams;
	struct record_spool spool;
	int stopped_by; /* the signal that ended the runs; or 0 */
	int status;     /* not 0 after a failure, which `failure` describes */
	struct error failure;
};

/* Takes over the signals. Whether it fails or not, runner_close follows. */
bool runner_open(struct runner *runner, struct benchmarks *all);
/* Gives each benchmark's builder its runs. */
void runner_close(struct runner *runner);

/* Each returns false if there are to be no more runs. `needs` are those of enum need. */
bool runner_run(struct runner *runner, struct benchmark *benchmark, unsigned needs);
bool runner_run_hook(struct runner *runner, const struct benchmark *benchmark, enum hook hook);
/* Leaves in `record`, which is to be freed, a run of the shell with nothing to do. */
bool runner_run_empty_shell(struct runner *runner, struct record *record);

/* The first failure is the one to report. Returns false. */
PRINTF_LIKE(3, 4) bool runner_fail(struct runner *runner, int status, const char *format, ...);

#endif
