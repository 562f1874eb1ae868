#include "config.h"

#include "record/statistics.h"

#include <stdlib.h>

/* Newton's method falls towards the root until it can no more. */
double square_root(double square)
{
	double root = MAX(square, 1), better;

	if (!(square > 0))
		return 0;
	while ((better = (root + square / root) / 2) < root)
		root = better;
	return root;
}

static int ascending(const void *left, const void *right)
{
	double a = *(const double *)left, b = *(const double *)right;
	return (a > b) - (a < b);
}

struct statistics statistics_of(double *values, size_t count)
{
	struct statistics result = {
		UNMEASURED, UNMEASURED, UNMEASURED, UNMEASURED, UNMEASURED, 0
	};
	double sum = 0, squares = 0;
	size_t kept = 0;

	for (size_t i = 0; i < count; i++)
		if (measured(values[i]))
			sum += values[kept++] = values[i];
	if (kept == 0)
		return result;
	qsort(values, kept, sizeof(*values), ascending);
	result.count = kept;
	result.min = values[0];
	result.max = values[kept - 1];
	result.median = (values[(kept - 1) / 2] + values[kept / 2]) / 2;
	result.mean = sum / (double)kept;
	for (size_t i = 0; i < kept; i++)
		squares += (values[i] - result.mean) * (values[i] - result.mean);
	if (kept > 1)
		result.stddev = square_root(squares / (double)(kept - 1));
	return result;
}
