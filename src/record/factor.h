/*
 * How many times greater a figure is in one set of runs than in another. Needs libm.
 *
 * The factor is a trimmed mean of logarithms, so that a few disturbed runs neither move it nor
 * widen its margin much. The margin is that of Yuen's form of the t-test.
 */
#ifndef TIMEM_RECORD_FACTOR_H
#define TIMEM_RECORD_FACTOR_H

#include "record/metric.h"

struct factor {
	double value;  /* unmeasured if a side has no value above zero */
	double margin; /* of its logarithm; unmeasured if there are too few values */
};

struct factor_side {
	const double *values;
	size_t count;
};

/*
 * Of `a` to `b`. If `is_paired`, values at the same index were measured at about the same time, and
 * what they have in common cancels. `chance` is that of a true factor outside the margin.
 */
struct factor factor_of(struct factor_side a, struct factor_side b, bool is_paired, double chance);

/* True if it is beyond noise, and if one side exceeds the other by the share `least` or more. */
bool factor_is_clear(struct factor factor, double least);

/* The most by which the two sides may differ, either way. */
double factor_bound(struct factor factor);

/* How far below it the confidence interval begins. A clear factor less this is still above 1. */
double factor_plus_minus(struct factor factor);

#endif
