/* How many rounds to make, and when a difference counts. A round runs each command once. */
#ifndef TIMEM_PROGRAMS_BENCH_SCHEDULE_H
#define TIMEM_PROGRAMS_BENCH_SCHEDULE_H

#include "record/factor.h"

/* Two builds of the same program differ by about this much, from their layout in memory alone. */
#define LEAST_DIFFERENCE 0.01

/* The caller sets the first three. */
struct schedule {
	int least_rounds, most_rounds;
	size_t commands;
	int next_check;
	double latest_end_s; /* or 0 before the first check */
};

/*
 * Whether to make another round. The rounds fill a few seconds for each command, and go on for up
 * to three times as long while `is_settled` returns false.
 */
bool schedule_goes_on(struct schedule *schedule, int rounds, double elapsed_s,
		      bool (*is_settled)(void *context), void *context);

/* The number of rounds that there will be at least, as far as that is known. */
int schedule_estimate(const struct schedule *schedule, int rounds, double elapsed_s);

/* True if more runs would not change the answer. */
bool difference_is_settled(struct factor factor);

/* The chance of a false difference that each test may take, among so many commands. */
double chance_of_each_test(size_t commands);

#endif
