/* What the series come to, and how each command compares with the reference. */
#ifndef TIMEM_PROGRAMS_BENCH_RESULTS_H
#define TIMEM_PROGRAMS_BENCH_RESULTS_H

#include "output/view/scaling.h"
#include "programs/bench/benchmarks.h"
#include "record/factor.h"

/* The figures that are compared. The counters follow these. */
enum compared {
	COMPARED_WALL,
	COMPARED_CPU,
	COMPARED_MEMORY,
	COMPARED_GPU_ENERGY,
	COMPARED_COUNTERS
};

/* Of a command with a run that counts. */
struct result {
	const struct benchmark *benchmark;
	const char *label;
	size_t runs;
	struct result_figure {
		double *values; /* of each run */
		struct statistics all;
		struct factor factor; /* by which it exceeds the reference's */
		bool differs_by_zero; /* a count that has no factor, since just one side's is 0 */
	} * figures;
};

struct results {
	const struct benchmarks *all;
	struct result *list; /* in the order of the commands */
	size_t count;
	const struct result *reference; /* that of --reference, or else the fastest */
	bool is_reference_given;
	const struct record *named_by; /* has the counters that are compared */
	size_t figure_count;
	struct scaling scaling;
};

/* False if memory runs out. Either way, results_free follows. */
bool results_make(struct results *results, const struct benchmarks *all);
void results_free(struct results *results);

/* For a heading; the name of a counter is as the user gave it. */
const char *results_label(const struct results *results, size_t figure);
table_formatter *results_format(const struct results *results, size_t figure);

/* True if the figure differs from the reference's beyond noise, and by enough to matter. */
bool result_differs(const struct results *results, const struct result *result, size_t figure);

static inline const struct result_figure *result_wall(const struct result *result)
{
	return &result->figures[COMPARED_WALL];
}

#endif
