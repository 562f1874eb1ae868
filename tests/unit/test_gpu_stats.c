#include "config.h"

#include "sources/gpu/gpu_stats.h"
#include "unit.h"

#define WRAP (UINT64_C(1) << 32)

static void add_power(struct gpu_stats *stats, int64_t seconds, double watts)
{
	struct gpu_reading reading = gpu_stats_blank_reading();

	reading.time = seconds * SECOND;
	reading.level[GPU_POWER] = watts;
	gpu_stats_add(stats, &reading);
}

/* One reading a second, of a counter whose ticks are joules. */
static struct gpu_stats count(const uint64_t *ticks, size_t len, bool may_wrap)
{
	struct gpu_stats stats = { 0 };

	for (size_t i = 0; i < len; i++) {
		struct gpu_reading reading = gpu_stats_blank_reading();
		reading.time = (int64_t)(i + 1) * SECOND;
		reading.energy_ticks = ticks[i];
		reading.joules_per_tick = 1;
		reading.may_wrap = may_wrap;
		gpu_stats_add(&stats, &reading);
	}
	return stats;
}

#define COUNT(may_wrap, ...) \
	count((uint64_t[]){ __VA_ARGS__ }, COUNT_OF(((uint64_t[]){ __VA_ARGS__ })), may_wrap)

static void assert_joules(struct gpu_stats stats, double joules)
{
	assert_close(gpu_stats_energy(&stats), joules, 0);
}

TEST(mean_is_over_time)
{
	struct gpu_stats stats = { 0 };

	assert_false(measured(gpu_stats_mean_power(&stats)));
	add_power(&stats, 1, 100);
	assert_close(gpu_stats_mean_power(&stats), 100, 0);
	assert_false(measured(gpu_stats_energy(&stats)));
	add_power(&stats, 2, 300);
	add_power(&stats, 3, UNMEASURED);
	add_power(&stats, 11, 300);
	assert_close(gpu_stats_mean_power(&stats), (200 + 9 * 300) / 10.0, 1e-9);
	assert_close(gpu_stats_peak(&stats.level[GPU_POWER]), 300, 0);
	assert_joules(stats, 2900);
}

TEST(a_peak_may_be_below_zero)
{
	struct gpu_reading reading = gpu_stats_blank_reading();
	struct gpu_stats stats = { 0 };

	reading.time = SECOND;
	reading.level[GPU_TEMPERATURE] = -5;
	gpu_stats_add(&stats, &reading);
	assert_close(gpu_stats_peak(&stats.level[GPU_TEMPERATURE]), -5, 0);
}

TEST(large_counts_lose_no_ticks)
{
	assert_joules(COUNT(true, UINT64_MAX - 10, UINT64_MAX - 7), 3);
}

TEST(a_fall_is_a_wrap_only_from_the_top_of_32_bits)
{
	assert_joules(COUNT(true, WRAP - 10, 5), 15);
	assert_joules(COUNT(true, WRAP + 10, WRAP + 20, 5, 7), 12);
	assert_joules(COUNT(true, 1000, 1010, 5, 7), 12);
	assert_joules(COUNT(false, WRAP - 20, WRAP - 10, 5, 7), 12);
	assert_int_equal(COUNT(false, 1000, 5).energy.resets, 1);
}

TEST(placeholders_are_not_counts)
{
	static const uint64_t placeholders[] = { 0, UINT32_MAX, UINT64_MAX };

	for (size_t i = 0; i < COUNT_OF(placeholders); i++) {
		struct gpu_stats still = COUNT(true, placeholders[i], placeholders[i]);
		assert_false(gpu_stats_has_counter(&still));
		assert_joules(COUNT(true, 100, placeholders[i], 130), 30);
		assert_joules(COUNT(true, placeholders[i], 9 * WRAP, 9 * WRAP + 30), 30);
	}
	assert_joules(COUNT(true, 0, 30), 30);
}

TEST(power_carries_on_where_the_counter_stops)
{
	struct gpu_stats stats = COUNT(true, 100, 150);

	assert_close(gpu_stats_mean_power(&stats), 50, 0);
	add_power(&stats, 2, 10);
	add_power(&stats, 5, 10);
	assert_joules(stats, 80);
}

TEST(power_stands_in_until_the_counter_starts)
{
	struct gpu_reading reading = { .time = 3 * SECOND,
				       .energy_ticks = 70,
				       .joules_per_tick = 1 };
	struct gpu_stats stats = { 0 };

	add_power(&stats, 1, 10);
	reading.level[GPU_POWER] = 10;
	gpu_stats_add(&stats, &reading);
	reading.time += SECOND;
	reading.energy_ticks += 5;
	gpu_stats_add(&stats, &reading);
	assert_joules(stats, 25);
}

TEST(any_series_of_wraps_adds_up)
{
	uint64_t seed = 1, ticks[1000], total = 0;

	ticks[0] = 12345;
	for (size_t i = 1; i < COUNT_OF(ticks); i++) {
		uint32_t step = seeded_random(&seed) % (WRAP / 2);
		ticks[i] = (ticks[i - 1] + step) % WRAP;
		total += step;
	}
	assert_joules(count(ticks, COUNT_OF(ticks), true), (double)total);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(mean_is_over_time),
		cmocka_unit_test(a_peak_may_be_below_zero),
		cmocka_unit_test(large_counts_lose_no_ticks),
		cmocka_unit_test(a_fall_is_a_wrap_only_from_the_top_of_32_bits),
		cmocka_unit_test(placeholders_are_not_counts),
		cmocka_unit_test(power_carries_on_where_the_counter_stops),
		cmocka_unit_test(power_stands_in_until_the_counter_starts),
		cmocka_unit_test(any_series_of_wraps_adds_up),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
