#include "config.h"

#include "record/welch.h"

#define BISECTIONS 36
#define SIMPSON_STEPS 400

void sample_add(struct welch_sample *sample, double value)
{
	double before = value - sample->mean;

	if (!measured(value))
		return;
	sample->mean += before / ++sample->count;
	sample->squares += before * (value - sample->mean);
}

double sample_mean(const struct welch_sample *sample)
{
	return sample->count > 0 ? sample->mean : UNMEASURED;
}

double sample_stddev(const struct welch_sample *sample)
{
	return sample->count > 1 ? sqrt(sample->squares / (sample->count - 1)) : UNMEASURED;
}

/*
 * With t = sqrt(freedom) tan(angle), the density is proportional to cos(angle)^(freedom - 1), for
 * angles from 0 to pi/2. Integrates that by Simpson's rule, from `from` to where it is negligible.
 */
static double area_beyond(double from, double freedom)
{
	double to = MIN(from + 12 / sqrt(freedom), M_PI_2), step = (to - from) / SIMPSON_STEPS;
	double sum = 0;

	for (int i = 0; i <= SIMPSON_STEPS; i++) {
		int weight = i == 0 || i == SIMPSON_STEPS ? 1 : 2 + 2 * (i % 2);
		sum += weight * pow(fabs(cos(from + i * step)), freedom - 1);
	}
	return sum * step / 3;
}

double student_tails(double t, double freedom)
{
	return area_beyond(atan(fabs(t) / sqrt(freedom)), freedom) / area_beyond(0, freedom);
}

static double critical_t(double freedom, double chance)
{
	double low = 0, high = M_PI_2, tail = chance * area_beyond(0, freedom);

	for (int i = 0; i < BISECTIONS; i++) {
		double middle = (low + high) / 2;
		*(area_beyond(middle, freedom) > tail ? &low : &high) = middle;
	}
	return sqrt(freedom) * tan(high);
}

static double variance_of_mean(const struct welch_sample *sample)
{
	return sample->squares / (sample->count - 1) / sample->count;
}

struct welch welch_test(const struct welch_sample *a, const struct welch_sample *b)
{
	return welch_test_at(a, b, 1 - WELCH_CONFIDENCE);
}

struct welch welch_test_at(const struct welch_sample *a, const struct welch_sample *b,
			   double chance)
{
	if (a->count < 2 || b->count < 2)
		return (struct welch){ UNMEASURED, UNMEASURED };
	double variance = variance_of_mean(a) + variance_of_mean(b);
	if (!(variance > 0))
		return (struct welch){ a->mean == b->mean, 0 };

	/* The Welch-Satterthwaite equation. */
	double of_a = variance_of_mean(a) / variance, of_b = 1 - of_a;
	double freedom = 1 / (of_a * of_a / (a->count - 1) + of_b * of_b / (b->count - 1));
	return (struct welch){ student_tails((b->mean - a->mean) / sqrt(variance), freedom),
			       critical_t(freedom, chance) * sqrt(variance) };
}
