/* A figure that was not measured is NaN, never zero. */
#ifndef TIMEM_BASE_UNMEASURED_H
#define TIMEM_BASE_UNMEASURED_H

#include <math.h>
#include <stdbool.h>

#define UNMEASURED ((double)NAN)

static inline bool measured(double value)
{
	return !isnan(value);
}

static inline double measured_or(double value, double otherwise)
{
	return measured(value) ? value : otherwise;
}

#endif
