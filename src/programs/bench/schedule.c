#include "config.h"

#include "programs/bench/schedule.h"

#include "record/welch.h"

#define SECONDS_PER_COMMAND 3.0
#define LONGEST_EXTENSION 2 /* as a multiple of the time before it */
#define LONGEST_EXTENSION_PER_COMMAND_S 30.0
/* Every check is one more chance to stop at a fluke. */
#define ROUNDS_PER_CHECK 4

/* With this margin, a difference of 5% is almost never missed. */
#define WANTED_MARGIN 0.025
#define MARGINS_OF_A_PLAIN_DIFFERENCE 3
/* Wall time, CPU time and memory. */
#define TESTS_OF_A_PAIR 3

bool schedule_goes_on(struct schedule *schedule, int rounds, double elapsed_s,
		      bool (*is_settled)(void *context), void *context)
{
	double commands = (double)schedule->commands;

	if (rounds >= schedule->most_rounds)
		return false;
	if (rounds < schedule->least_rounds || elapsed_s < SECONDS_PER_COMMAND * commands)
		return true;
	if (schedule->latest_end_s == 0)
		schedule->latest_end_s =
			elapsed_s + MIN(LONGEST_EXTENSION * elapsed_s,
					LONGEST_EXTENSION_PER_COMMAND_S * commands);
	if (elapsed_s + elapsed_s / rounds > schedule->latest_end_s)
		return false;
	if (rounds < schedule->next_check)
		return true;
	schedule->next_check = rounds + MAX(rounds / ROUNDS_PER_CHECK, 1);
	return !is_settled(context);
}

int schedule_estimate(const struct schedule *schedule, int rounds, double elapsed_s)
{
	double wanted_s = SECONDS_PER_COMMAND * (double)schedule->commands;
	double to_fill = rounds > 0 && elapsed_s > 0 ? ceil(rounds * wanted_s / elapsed_s) : 0;
	int known = MAX(MAX(schedule->least_rounds, schedule->next_check), rounds + 1);

	return (int)MIN(MAX(to_fill, known), schedule->most_rounds);
}

bool difference_is_settled(struct factor factor)
{
	return factor.margin <=
	       MAX(WANTED_MARGIN, fabs(log(factor.value)) / MARGINS_OF_A_PLAIN_DIFFERENCE);
}

double chance_of_each_test(size_t commands)
{
	double pairs = (double)commands * ((double)commands - 1) / 2;

	return (1 - WELCH_CONFIDENCE) / (TESTS_OF_A_PAIR * MAX(pairs, 1));
}
