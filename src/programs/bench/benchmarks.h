/* The commands to compare, with their parameters put in, and what has been measured of them. */
#ifndef TIMEM_PROGRAMS_BENCH_BENCHMARKS_H
#define TIMEM_PROGRAMS_BENCH_BENCHMARKS_H

#include "cli/measure/series_builder.h"
#include "programs/bench/command_line.h"
#include "programs/bench/parameters.h"

struct benchmark {
	struct command_line command, hooks[HOOKS];
	struct tags parameters;
	struct tags tags; /* of its record: those, the user's, and its name */
	char *name;       /* that of -n, or else the command */
	struct buf label; /* for people: short, safe to print, and unlike the others' */
	size_t name_end;  /* where in the label the parameters or the number follow, if any do */
	size_t batch;     /* the runs of a batch's commands are interleaved */

	struct series_builder builder;
	double *walls;        /* of the runs that count so far */
	struct record record; /* the series, once all runs are made */
};

/* Starts zeroed. */
struct benchmarks {
	const struct bench_options *options;
	struct parameters parameters;
	struct benchmark *list; /* the command of --reference comes first */
	size_t count, batch_count;
	struct command_line empty_shell;
	double shell_start_s; /* what the shell takes for an empty line; or 0 */
	bool has_shell_start; /* the times include that */
};

/* NOLINTBEGIN(bugprone-macro-parentheses): it declares `each` */
#define benchmarks_for_each(all, each) \
	for (struct benchmark *each = (all)->list; (each) < (all)->list + (all)->count; (each)++)
/* NOLINTEND(bugprone-macro-parentheses) */

/* Whether it fails or not, benchmarks_free follows. */
int benchmarks_make(struct benchmarks *all, const struct bench_options *options, struct error *err);
void benchmarks_free(struct benchmarks *all);

#endif
