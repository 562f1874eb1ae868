/* What a list of measurements comes to. */
#ifndef TIMEM_RECORD_STATISTICS_H
#define TIMEM_RECORD_STATISTICS_H

#include "record/metric.h"

/* All are unmeasured if there is no value, and the deviation is if there is only one. */
struct statistics {
	double min, median, mean, max;
	double stddev; /* of a sample: the divisor is count - 1 */
	size_t count;
};

/* Passes over unmeasured values, and leaves the others sorted, at the start of the list. */
struct statistics statistics_of(double *values, size_t count);

/* timem links no libm. 0 for anything that is not positive. */
double square_root(double square);

#endif
