#include "config.h"

#include "record/factor.h"

#include "record/statistics.h"
#include "record/welch.h"

#include <stdlib.h>

/* One value in so many is trimmed at each end, but of few values none can be spared. */
#define VALUES_PER_TRIMMED 5
#define NEVER_TRIMMED 5

/* Has the mean of the values that are kept, and the squares of all, with the others moved in. */
static struct welch_sample trim(double *values, size_t all)
{
	size_t count = statistics_of(values, all).count;
	size_t cut = excess(count, NEVER_TRIMMED) / VALUES_PER_TRIMMED;
	struct welch_sample kept = { 0 }, winsorized = { 0 };

	for (size_t i = 0; i < count; i++) {
		size_t inside = MIN(MAX(i, cut), count - 1 - cut);
		sample_add(&winsorized, values[inside]);
		if (inside == i)
			sample_add(&kept, values[i]);
	}
	kept.squares = winsorized.squares;
	return kept;
}

/* Of the logarithms of the values, each over its divisor if there are any. */
static struct welch_sample sample_of_logs(const double *values, const double *divisors,
					  size_t count)
{
	double *logs = calloc(count + 1, sizeof(*logs));

	if (!logs)
		return (struct welch_sample){ 0 };
	for (size_t i = 0; i < count; i++) {
		double divisor = divisors ? divisors[i] : 1;
		logs[i] = values[i] > 0 && divisor > 0 ? log(values[i] / divisor) : UNMEASURED;
	}
	struct welch_sample sample = trim(logs, count);
	free(logs);
	return sample;
}

static struct factor factor_between(struct welch_sample a, struct welch_sample b, double chance)
{
	return (struct factor){ exp(sample_mean(&a) - sample_mean(&b)),
				welch_test_at(&b, &a, chance).margin };
}

static struct factor factor_of_samples(struct factor_side a, struct factor_side b, double chance)
{
	return factor_between(sample_of_logs(a.values, NULL, a.count),
			      sample_of_logs(b.values, NULL, b.count), chance);
}

struct factor factor_of(struct factor_side a, struct factor_side b, bool is_paired, double chance)
{
	/* Against a constant, the test of two samples is that of one. */
	static const struct welch_sample zero = { .count = 2 };

	if (!is_paired)
		return factor_of_samples(a, b, chance);
	a.count = b.count = MIN(a.count, b.count);
	struct factor factor =
		factor_between(sample_of_logs(a.values, b.values, a.count), zero, chance);
	/* Pairing halves the degrees of freedom, which costs few runs more than it gains them. */
	if (a.count <= NEVER_TRIMMED)
		factor.margin = fmin(factor.margin, factor_of_samples(a, b, chance).margin);
	return factor;
}

bool factor_is_clear(struct factor factor, double least)
{
	double size = fabs(log(factor.value));

	return size > factor.margin && size >= log1p(least);
}

double factor_bound(struct factor factor)
{
	return exp(fabs(log(factor.value)) + factor.margin);
}

double factor_plus_minus(struct factor factor)
{
	return factor.value * -expm1(-factor.margin);
}
