/* Whether two sets of runs differ by more than chance: Welch's t-test, of two sides. */
#ifndef TIMEM_PROGRAMS_REPORT_WELCH_H
#define TIMEM_PROGRAMS_REPORT_WELCH_H

#include "record/metric.h"

/* A comparison tests some twenty figures, so at the usual 95% most would raise a false alarm. */
#define WELCH_CONFIDENCE 0.99

/* Starts zeroed. */
struct welch_sample {
	double count, mean, squares;
};

/* Passes over an unmeasured value. */
void sample_add(struct welch_sample *sample, double value);
/* Each is unmeasured where there are too few values. */
double sample_mean(const struct welch_sample *sample);
double sample_stddev(const struct welch_sample *sample);

/* Both are unmeasured unless each sample has two values. */
struct welch {
	double p;      /* the chance of means at least so far apart, if nothing had changed */
	double margin; /* the true change lies this near the one seen, with WELCH_CONFIDENCE */
};

struct welch welch_test(const struct welch_sample *a, const struct welch_sample *b);

/* The chance that Student's t, of so many degrees of freedom, is further than `t` from zero. */
double student_tails(double t, double freedom);

#endif
