#include "config.h"

#include "record/timeline.h"
#include "unit.h"

#define WEEK_S (7 * 24 * 3600)

static void add(struct timeline *timeline, double time, double memory)
{
	struct row row;

	row_clear(&row);
	row.value[COLUMN_TIME] = row.value[COLUMN_WRITTEN] = time;
	row.value[COLUMN_MEMORY] = memory;
	timeline_add(timeline, &row);
}

TEST(a_week_stays_bounded_and_keeps_its_peaks)
{
	struct timeline timeline = { .limit = 500 };
	size_t peaks = 0;

	for (int second = 0; second <= WEEK_S; second++)
		add(&timeline, second, second % 86400 == 40000 ? 1000 + second : 1);
	assert_in_range(timeline.count, 250, 500);
	for (size_t i = 1; i < timeline.count; i++) {
		const double *value = timeline.rows[i].value, *before = timeline.rows[i - 1].value;
		assert_close(value[COLUMN_TIME] - before[COLUMN_TIME], WEEK_S / 500.0,
			     WEEK_S / 500.0);
		assert_false(measured(value[COLUMN_GPU_POWER]));
		if (value[COLUMN_MEMORY] > 1) {
			assert_in_range(value[COLUMN_MEMORY] - 1000, before[COLUMN_TIME] + 1,
					value[COLUMN_TIME]);
			peaks++;
		}
	}
	assert_int_equal(peaks, 7);
	free(timeline.rows);
}

TEST(any_limit_keeps_the_highest_level_and_the_last_total)
{
	uint64_t seed = 7;

	for (size_t limit = 1; limit <= 40; limit++) {
		struct timeline timeline = { .limit = limit };
		double time = 0, highest = 0, kept = 0;
		add(&timeline, 0, 0);
		for (int i = 0; i < 300; i++) {
			double memory = seeded_random(&seed);
			highest = MAX(highest, memory);
			time += seeded_random(&seed) % 1000 / 100.0;
			add(&timeline, time, memory);
			assert_in_range(timeline.count, 1, limit);
		}
		for (size_t i = 0; i < timeline.count; i++)
			kept = MAX(kept, timeline.rows[i].value[COLUMN_MEMORY]);
		assert_close(kept, highest, 0);
		assert_close(timeline.rows[timeline.count - 1].value[COLUMN_WRITTEN], time, 0);
		free(timeline.rows);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_week_stays_bounded_and_keeps_its_peaks),
		cmocka_unit_test(any_limit_keeps_the_highest_level_and_the_last_total),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
