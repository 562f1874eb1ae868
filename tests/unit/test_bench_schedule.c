/* timem-bench's rules for stopping and judging, on simulated machines. Give TRIALS to see rates. */
#include "config.h"

#include "programs/bench/schedule.h"
#include "unit.h"

#include <stdio.h>
#include <stdlib.h>

#define MOST_ROUNDS 2000
#define USUAL_TRIALS 100

struct machine {
	double run_s;
	double noise;         /* the deviation of a run's logarithm */
	double outlier_share; /* of the runs, which take up to three times as long */
	double spell_s;       /* a load that halves the speed comes and goes after about so long */
};

struct trial {
	const struct machine *machine;
	unsigned short *random;
	double walls[2][MOST_ROUNDS], now_s, spell_end_s;
	bool is_loaded;
	int rounds;
};

static double simulate_run(struct trial *trial, double factor)
{
	const struct machine *machine = trial->machine;
	double normal =
		sqrt(-2 * log(1 - erand48(trial->random))) * cos(2 * M_PI * erand48(trial->random));
	double work_s = factor * machine->run_s * exp(machine->noise * normal),
	       began_s = trial->now_s;

	if (erand48(trial->random) < machine->outlier_share)
		work_s *= 1 + 2 * erand48(trial->random);
	while (machine->spell_s > 0 &&
	       trial->now_s + work_s * (1 + trial->is_loaded) > trial->spell_end_s) {
		work_s -= (trial->spell_end_s - trial->now_s) / (1 + trial->is_loaded);
		trial->now_s = trial->spell_end_s;
		trial->spell_end_s += 2 * machine->spell_s * erand48(trial->random);
		trial->is_loaded = !trial->is_loaded;
	}
	trial->now_s += work_s * (1 + trial->is_loaded);
	return trial->now_s - began_s;
}

static struct factor factor_so_far(const struct trial *trial)
{
	return factor_of((struct factor_side){ trial->walls[1], trial->rounds },
			 (struct factor_side){ trial->walls[0], trial->rounds }, true,
			 chance_of_each_test(2));
}

static bool is_settled(void *trial)
{
	return difference_is_settled(factor_so_far(trial));
}

/* The percentage of comparisons that find a difference. `runs` is 0 to leave their number open. */
static double percent_found(struct machine machine, double factor, int runs)
{
	const char *asked = getenv("TRIALS");
	long trials = asked ? strtol(asked, NULL, 10) : USUAL_TRIALS, found = 0, rounds = 0;
	unsigned short random[3] = { 1, 2, 3 };
	static struct trial trial;

	for (long i = 0; i < trials; i++) {
		struct schedule schedule = { runs ? runs : 10, runs ? runs : MOST_ROUNDS,
					     .commands = 2 };
		trial = (struct trial){ &machine, .random = random };
		for (; schedule_goes_on(&schedule, trial.rounds, trial.now_s, is_settled, &trial);
		     trial.rounds++) {
			int first = trial.rounds > 0 && erand48(random) < 0.5;
			trial.walls[first][trial.rounds] = simulate_run(&trial, first ? factor : 1);
			trial.walls[!first][trial.rounds] =
				simulate_run(&trial, first ? 1 : factor);
		}
		struct factor result = factor_so_far(&trial);
		found += factor_is_clear(result, LEAST_DIFFERENCE) &&
			 (factor == 1 || result.value > 1);
		rounds += trial.rounds;
	}
	if (asked)
		printf("runs of %g s, noise %g, outliers %g, spells of %g s, factor %g: found in "
		       "%.2f%%, after %ld rounds\n",
		       machine.run_s, machine.noise, machine.outlier_share, machine.spell_s, factor,
		       100.0 * (double)found / (double)trials, rounds / trials);
	return 100.0 * (double)found / (double)trials;
}

TEST(a_command_is_not_told_from_itself)
{
	assert_true(percent_found((struct machine){ 0.1, 0.03, 0.03, 2 }, 1, 0) <= 3);
	assert_true(percent_found((struct machine){ 1, 0.03, 0.03, 2 }, 1, 0) <= 3);
	assert_true(percent_found((struct machine){ 0.1, 0.03, 0.03, 0.2 }, 1, 0) <= 3);
	assert_true(percent_found((struct machine){ 0.5, 0.05, 0, 0 }, 1, 0) <= 3);
}

TEST(nor_from_few_runs)
{
	assert_true(percent_found((struct machine){ 0.1, 0.05, 0, 2 }, 1, 3) <= 3);
	assert_true(percent_found((struct machine){ 0.1, 0.05, 0, 0 }, 1, 5) <= 3);
	assert_true(percent_found((struct machine){ 0.1, 0.05, 0, 0 }, 1, 10) <= 3);
}

TEST(five_percent_is_found_on_a_quiet_machine)
{
	assert_true(percent_found((struct machine){ 0.01, 0.1, 0.03, 0 }, 1.05, 0) >= 90);
	assert_true(percent_found((struct machine){ 0.1, 0.05, 0.03, 0 }, 1.05, 0) >= 90);
	assert_true(percent_found((struct machine){ 0.5, 0.02, 0.03, 0 }, 1.05, 0) >= 90);
	assert_true(percent_found((struct machine){ 2, 0.02, 0.01, 0 }, 1.05, 0) >= 90);
}

TEST(and_under_a_load_that_changes_slowly)
{
	assert_true(percent_found((struct machine){ 0.1, 0.03, 0.03, 2 }, 1.05, 0) >= 90);
}

TEST(three_runs_show_a_plain_difference)
{
	assert_true(percent_found((struct machine){ 0.1, 0.05, 0, 0 }, 2, 3) >= 90);
}

static bool never_settled(void *context UNUSED)
{
	return false;
}

static bool always_settled(void *context UNUSED)
{
	return true;
}

static int rounds_made(double round_s, int most, bool (*settled)(void *context))
{
	struct schedule schedule = { 10, most, .commands = 2 };
	int rounds = 0;

	while (schedule_goes_on(&schedule, rounds, rounds * round_s, settled, NULL))
		rounds++;
	return rounds;
}

TEST(the_number_of_rounds_is_as_the_manual_says)
{
	assert_int_equal(rounds_made(0.125, 1000, always_settled), 48);
	assert_int_equal(rounds_made(0.125, 1000, never_settled), 144);
	assert_int_equal(rounds_made(0.125, 20, never_settled), 20);
	assert_int_equal(rounds_made(2, 1000, always_settled), 10);
	assert_int_equal(rounds_made(2, 1000, never_settled), 30);
	assert_int_equal(rounds_made(20, 1000, never_settled), 13);
	assert_int_equal(rounds_made(600, 1000, never_settled), 10);
}

/* The logarithms are 0 to 8 and 100. Trimmed, they have a mean of 4.5 and 7 degrees of freedom. */
TEST(the_margin_is_yuens)
{
	double a[10], b[10];

	for (int i = 0; i < 10; i++) {
		b[i] = 1 + i % 3;
		a[i] = b[i] * exp(i < 9 ? i : 100);
	}
	struct factor factor =
		factor_of((struct factor_side){ a, 10 }, (struct factor_side){ b, 10 }, true, 0.01);
	assert_close(log(factor.value), 4.5, 1e-9);
	assert_close(factor.margin, 3.4995 * sqrt(66.5 / (8 * 7)), 1e-3);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_command_is_not_told_from_itself),
		cmocka_unit_test(nor_from_few_runs),
		cmocka_unit_test(five_percent_is_found_on_a_quiet_machine),
		cmocka_unit_test(and_under_a_load_that_changes_slowly),
		cmocka_unit_test(three_runs_show_a_plain_difference),
		cmocka_unit_test(the_number_of_rounds_is_as_the_manual_says),
		cmocka_unit_test(the_margin_is_yuens),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
