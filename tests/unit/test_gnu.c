#include "config.h"

#include "output/compat/bsd.h"
#include "output/compat/gnu.h"
#include "unit.h"

static struct record timed(double wall, double user, double sys)
{
	struct record record;

	record_init(&record);
	record.metrics[METRIC_WALL] = wall;
	record.metrics[METRIC_USER] = user;
	record.metrics[METRIC_SYS] = sys;
	return record;
}

TEST(times_are_cut_not_rounded)
{
	static const struct {
		double wall, user, sys;
		const char *expected;
	} cases[] = {
		{ 0, 0, 0, "0.00 0:00.00 0.00 ?%\n" },
		{ 0.0005, 0.0004, 0, "0.00 0:00.00 0.00 80%\n" },
		{ 0.009999, 0.0039, 0.0009, "0.00 0:00.00 0.00 33%\n" },
		{ 0.29, 0.57, 0.01, "0.29 0:00.29 0.57 200%\n" },
		{ 60, 0, 0, "60.00 1:00.00 0.00 0%\n" },
		{ 3599.999, 0, 0, "3599.99 59:59.99 0.00 0%\n" },
		{ 3600, 3599, 0, "3600.00 1:00:00 3599.00 99%\n" },
		{ 90061.5, 0, 0, "90061.50 25:01:01 0.00 0%\n" },
	};

	for (size_t i = 0; i < COUNT_OF(cases); i++) {
		struct record record = timed(cases[i].wall, cases[i].user, cases[i].sys);
		struct buf out = { 0 };
		gnu_report(&out, "%e %E %U %P", &record);
		assert_string_equal(out.data, cases[i].expected);
		buf_free(&out);
	}
}

TEST(each_count_has_its_own_metric_and_unit)
{
	struct record record = timed(1, 0, 0);
	struct buf out = { 0 };

	record.metrics[METRIC_MAX_RSS] = 3 * KIB;
	record.metrics[METRIC_MAJOR_FAULTS] = 4;
	record.metrics[METRIC_MINOR_FAULTS] = 5;
	record.metrics[METRIC_VOLUNTARY_SWITCHES] = 6;
	record.metrics[METRIC_INVOLUNTARY_SWITCHES] = 7;
	record.metrics[METRIC_DISK_READ] = 8 * 512;
	record.metrics[METRIC_DISK_WRITTEN] = 9 * 512;
	gnu_report(&out, "%M %F %R %w %c %I %O %{max_rss} %{peak_memory}", &record);
	assert_string_equal(out.data, "3 4 5 6 7 8 9 3072 null\n");
	buf_free(&out);
}

TEST(bsd_times_in_both_layouts)
{
	struct record record = timed(86400 + 65.2, 3600.31, 0.029);
	struct buf out = { 0 };

	bsd_times(&out, &record, true);
	bsd_times(&out, &record, false);
	assert_string_equal(out.data, "\t1d1m5.20s real\t\t1h0.31s user\t\t0.02s sys\n"
				      "    86465.20 real      3600.31 user         0.02 sys\n");
	buf_free(&out);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(times_are_cut_not_rounded),
		cmocka_unit_test(each_count_has_its_own_metric_and_unit),
		cmocka_unit_test(bsd_times_in_both_layouts),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
