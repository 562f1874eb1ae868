#include "config.h"

#include "record/welch.h"
#include "unit.h"

static struct welch_sample sample_of(const double *values, size_t count)
{
	struct welch_sample sample = { 0 };

	while (count-- > 0)
		sample_add(&sample, values[count]);
	return sample;
}

#define SAMPLE(...) \
	sample_of((const double[]){ __VA_ARGS__ }, COUNT_OF(((const double[]){ __VA_ARGS__ })))

TEST(tails_are_those_of_the_tables)
{
	static const double table[][3] = {
		/* degrees of freedom, t for 5%, t for 1% */
		{ 1, 12.706, 63.657 }, { 2, 4.303, 9.925 },   { 3, 3.182, 5.841 },
		{ 5, 2.571, 4.032 },   { 10, 2.228, 3.169 },  { 30, 2.042, 2.750 },
		{ 120, 1.980, 2.617 }, { 1e6, 1.960, 2.576 },
	};

	for (size_t i = 0; i < COUNT_OF(table); i++) {
		assert_close(student_tails(table[i][1], table[i][0]), 0.05, 1e-4);
		assert_close(student_tails(-table[i][2], table[i][0]), 0.01, 2e-5);
		assert_close(student_tails(0, table[i][0]), 1, 0);
		assert_close(student_tails(INFINITY, table[i][0]), 0, 1e-12);
	}
}

/* Equal variances in samples of two give two degrees of freedom, where p = 1 - t/sqrt(2 + t^2). */
TEST(a_case_that_has_a_closed_form)
{
	struct welch_sample a = SAMPLE(1, 3, UNMEASURED), b = SAMPLE(7, 9);
	struct welch result = welch_test(&a, &b);

	assert_close(result.p, 1 - sqrt(18.0 / 20), 1e-9);
	assert_close(result.margin, 9.925 * sqrt(2), 1e-3);
}

TEST(a_constant_sample_adds_no_degrees_of_freedom)
{
	struct welch_sample a = SAMPLE(5, 5, 5, 5, 5, 5), b = SAMPLE(7, 9), c = SAMPLE(6, 6);

	assert_close(welch_test(&a, &b).margin, 63.657, 1e-3);
	assert_close(welch_test(&a, &a).p, 1, 0);
	assert_close(welch_test(&a, &c).p, 0, 0);
}

TEST(one_run_tells_nothing)
{
	struct welch_sample a = SAMPLE(1), b = SAMPLE(100, 101, 102);

	assert_false(measured(welch_test(&a, &b).p));
	assert_false(measured(welch_test(&b, &a).margin));
}

/* Near enough to normal. */
static double noise(uint64_t *seed)
{
	double sum = 0;

	for (int i = 0; i < 12; i++)
		sum += seeded_random(seed) / 2147483648.0;
	return sum - 6;
}

TEST(chance_alone_exceeds_the_noise_once_in_a_hundred)
{
	uint64_t seed = 1;
	int alarms = 0;

	for (int trial = 0; trial < 500; trial++) {
		struct welch_sample a = { 0 }, b = { 0 };
		for (int run = 0; run < 6; run++) {
			sample_add(&a, noise(&seed));
			sample_add(&b, 3 * noise(&seed));
		}
		struct welch result = welch_test(&a, &b);
		bool is_alarm = fabs(b.mean - a.mean) > result.margin;
		assert_int_equal(is_alarm, result.p < 1 - WELCH_CONFIDENCE);
		alarms += is_alarm;
	}
	assert_in_range(alarms, 1, 12);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(tails_are_those_of_the_tables),
		cmocka_unit_test(a_case_that_has_a_closed_form),
		cmocka_unit_test(a_constant_sample_adds_no_degrees_of_freedom),
		cmocka_unit_test(one_run_tells_nothing),
		cmocka_unit_test(chance_alone_exceeds_the_noise_once_in_a_hundred),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
