/* Whether two sets of runs differ by more than chance: Welch's two-tailed t-test. Needs libm. */
#ifndef TIMEM_RECORD_WELCH_H
#define TIMEM_RECORD_WELCH_H

#include "record/metric.h"

/* A comparison tests some twenty figures, so at the usual 95% most would raise a false alarm. */
#define WELCH_CONFIDENCE 0.99

/* Starts zeroed. */
struct welch_sample {
	double count, mean, squares;
};

/* Ignores an unmeasured value. */
void sample_add(struct welch_sample *sample, double value);
/* Each is unmeasured where there are too few values. */
double sample_mean(const struct welch_sample *sample);
double sample_stddev(const struct welch_sample *sample);

/* Both are unmeasured unless each sample has two values. */
struct welch {
	double p;      /* the chance of means at least so far apart, if nothing had changed */
	double margin; /* half the width of the confidence interval of the change */
};

struct welch welch_test(const struct welch_sample *a, const struct welch_sample *b);
/* With a margin that the true change lies outside of by this chance. */
struct welch welch_test_at(const struct welch_sample *a, const struct welch_sample *b,
			   double chance);

/* The chance that Student's t, with `freedom` degrees of freedom, is further from 0 than `t`. */
double student_tails(double t, double freedom);

#endif
