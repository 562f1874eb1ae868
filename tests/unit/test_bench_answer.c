/* What timem-bench says of runs whose figures are known. */
#include "config.h"

#include "programs/bench/view.h"
#include "unit.h"

#include <stdlib.h>

#define MOST_WORDS 20
#define MOST_COMMANDS 5

/* Each run has these figures, but for a little noise in the wall time. */
struct usual_run {
	double wall_s, cpu_s, memory_mib, cpu_wait_s;
	double first_wall_s;  /* if it is not 0 */
	const double *faults; /* of each run; or NULL */
};

static void add_line(void *out, const char *label, const char *text)
{
	buf_printf(out, "%s%s%s\n", label ? label : "", label ? ": " : "", text);
}

static void fill(struct benchmark *benchmark, const struct usual_run *usual, int runs, size_t phase)
{
	struct series *series = &benchmark->record.series;

	for (int i = 0; i < runs; i++) {
		struct record run;
		record_init(&run);
		run.limits.cpus = 2;
		run.metrics[METRIC_WALL] = usual->wall_s * ((i + phase) % 2 ? 1.01 : 1 / 1.01);
		if (i == 0 && usual->first_wall_s > 0)
			run.metrics[METRIC_WALL] = usual->first_wall_s;
		run.metrics[METRIC_CPU] = usual->cpu_s;
		run.metrics[METRIC_CPU_WAIT] = usual->cpu_wait_s;
		run.metrics[METRIC_PEAK_MEMORY] = usual->memory_mib * MIB;
		if (usual->faults)
			assert_non_null(APPEND(
				run.counters, run.counter_count,
				(struct counter){ "faults", usual->faults[i], .coverage = 1 }));
		assert_non_null(APPEND(series->runs, series->count, run));
	}
	series->counted = series->planned = runs;
}

/* `line` has timem-bench's arguments. The result lasts until the next call. */
static const char *report_on(const char *line, const struct usual_run *usual)
{
	static struct buf text;
	char *copy = strdup(line), *words[MOST_WORDS] = { 0 }, *rest = copy;
	struct bench_options options;
	struct benchmarks all = { 0 };
	struct results results;
	struct error err;

	for (int i = 0; rest; i++)
		words[i] = strsep(&rest, " ");
	assert_int_equal(bench_options_read(&options, words, &err), 0);
	assert_int_equal(benchmarks_make(&all, &options, &err), 0);
	for (size_t i = 0; i < MIN(all.count, MOST_COMMANDS); i++)
		fill(&all.list[i], &usual[i], options.least_runs, i);
	assert_true(results_make(&results, &all));
	buf_truncate(&text, 0);
	view_answer(&results, add_line, &text);
	view_remarks(&results, add_line, &text);
	results_free(&results);
	benchmarks_free(&all);
	bench_options_free(&options);
	free(copy);
	return buf_text(&text);
}

#define REPORT(line, ...) report_on(line, (const struct usual_run[MOST_COMMANDS]){ __VA_ARGS__ })
#define RUN(wall, cpu, ...)                                                 \
	{                                                                   \
		.wall_s = (wall), .cpu_s = (cpu), .memory_mib = __VA_ARGS__ \
	}
#define TEN_RUNS "runs: 10 of each, interleaved\n"

TEST(the_faster_is_named_with_its_memory)
{
	const char *expected =
		"new is 1.61 ± 0.06 times faster, with 2.0 times the memory\n" TEN_RUNS;

	assert_string_equal(REPORT("old new", RUN(1.61, 1.61, 100), RUN(1, 1, 200)), expected);
	assert_string_equal(REPORT("new old", RUN(1, 1, 200), RUN(1.61, 1.61, 100)), expected);
}

TEST(cpu_time_is_named_if_it_does_not_follow_the_wall_time)
{
	assert_string_equal(
		REPORT("a b", RUN(2, 2, 100), RUN(1, 3, 25)),
		"b is 2.00 ± 0.07 times faster, with 0.25 times the memory and 1.5 times "
		"the CPU time\n" TEN_RUNS);
	assert_string_equal(REPORT("a b", RUN(2, 0.001, 1.2), RUN(1, 0.002, 1.5)),
			    "b is 2.00 ± 0.07 times faster\n" TEN_RUNS);
}

TEST(cpu_time_is_named_if_the_wall_time_is_too_noisy)
{
	assert_non_null(
		strstr(REPORT("-r 5 a b", RUN(1, 1, 9), RUN(1, 1.5, 9, .first_wall_s = 7.6)),
		       "too uneven to be sure; a has 0.67 times the CPU time\n"));
}

TEST(a_count_is_given_against_zero)
{
	static const double none[10], rare[10] = { 0, 1, 0, 1 },
				      many[10] = { 50, 51, 49, 50, 50, 51, 49, 50, 50, 50 };

	assert_string_equal(
		REPORT("-e faults a b", RUN(2, 2, 9, .faults = rare), RUN(1, 1, 9, .faults = many)),
		"b is 2.00 ± 0.07 times faster, with 50 faults against 0\n" TEN_RUNS);
	assert_string_equal(
		REPORT("-e faults a b", RUN(2, 2, 9, .faults = many), RUN(1, 1, 9, .faults = none)),
		"b is 2.00 ± 0.07 times faster, with 0 faults against 50\n" TEN_RUNS);
	assert_string_equal(
		REPORT("-e faults a b", RUN(2, 2, 9, .faults = rare), RUN(1, 1, 9, .faults = none)),
		"b is 2.00 ± 0.07 times faster\n" TEN_RUNS);
}

TEST(no_difference_comes_with_its_bound)
{
	assert_string_equal(REPORT("a b", RUN(1.01, 1, 100), RUN(1, 1, 100)),
			    "no difference beyond 4.8% was found between a and b\n" TEN_RUNS);
	assert_string_equal(REPORT("a b", RUN(1, 1, 300), RUN(1.01, 1, 100)),
			    "no difference beyond 4.8% was found between a and b; a has 3.0 times "
			    "the memory\n" TEN_RUNS);
}

TEST(a_wide_margin_does_not_contradict_the_answer)
{
	const char *text = REPORT("-r 6 a b", RUN(1, 1, 9), RUN(4, 4, 9, .first_wall_s = 16));
	char *rest;
	double factor = strtod(after_prefix(text, "a is "), &rest);
	double margin = strtod(after_prefix(rest, " ± "), NULL);

	assert_true(margin > factor / 2 && factor - margin > 1);
}

TEST(less_than_one_percent_is_no_difference)
{
	assert_non_null(after_prefix(REPORT("-r 1000 a b", RUN(1, 1, 9), RUN(1.005, 1, 9)),
				     "no difference beyond 0.9% was found"));
}

TEST(one_run_is_no_evidence)
{
	assert_non_null(after_prefix(REPORT("-r 1 a b", RUN(1, 1, 9), RUN(2, 2, 9)),
				     "no clear difference was found between a and b; a took 49% of "
				     "the time, but one run cannot tell that from noise\n"));
}

TEST(several_are_compared_with_the_fastest_or_the_reference)
{
	assert_string_equal(REPORT("a b c", RUN(3, 3, 9), RUN(1, 1, 9), RUN(2, 2, 9)),
			    "b is 2.00 ± 0.09 times faster than c\n"
			    "b is 3.00 ± 0.13 times faster than a\n" TEN_RUNS);
	assert_string_equal(REPORT("--reference a b", RUN(1, 1, 9), RUN(2, 2, 18)),
			    "b is 2.00 ± 0.07 times slower, with 2.0 times the memory\n" TEN_RUNS);
}

TEST(of_many_only_the_runner_up_and_the_slowest_are_named)
{
	const char *text = REPORT("a b c d e", RUN(3, 3, 9), RUN(1, 1, 9), RUN(5, 5, 9),
				  RUN(2, 2, 9), RUN(4, 4, 9));

	assert_non_null(strstr(text, "faster than d\nb is 5.00 ± "));
	assert_non_null(strstr(text, "faster than c\n" TEN_RUNS));
}

TEST(an_outlier_gets_a_line_and_does_not_move_the_answer)
{
	const char *text = REPORT("a b", RUN(1, 1, 9, .first_wall_s = 9), RUN(2, 2, 9));

	assert_non_null(after_prefix(text, "a is 1.99 ± 0.07 times faster\n"));
	assert_non_null(strstr(text, "outliers: a: 1 of 10 runs, as far out as 9.00 s against a "
				     "median of 1.01 s; that was the first"));
}

TEST(so_does_an_overloaded_machine)
{
	assert_non_null(strstr(REPORT("a", RUN(2, 1, 9, .cpu_wait_s = 1)),
			       "load: the machine was overloaded: the runs waited for a core for "
			       "up to 50% of their time"));
	/* Its own threads kept both cores busy. */
	assert_string_equal(REPORT("a", RUN(2, 4, 9, .cpu_wait_s = 4)),
			    "a takes 2.00 s ± 21.0 ms, with 9.0 MiB of memory\nruns: 10\n");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(the_faster_is_named_with_its_memory),
		cmocka_unit_test(cpu_time_is_named_if_it_does_not_follow_the_wall_time),
		cmocka_unit_test(cpu_time_is_named_if_the_wall_time_is_too_noisy),
		cmocka_unit_test(a_count_is_given_against_zero),
		cmocka_unit_test(no_difference_comes_with_its_bound),
		cmocka_unit_test(a_wide_margin_does_not_contradict_the_answer),
		cmocka_unit_test(less_than_one_percent_is_no_difference),
		cmocka_unit_test(one_run_is_no_evidence),
		cmocka_unit_test(several_are_compared_with_the_fastest_or_the_reference),
		cmocka_unit_test(of_many_only_the_runner_up_and_the_slowest_are_named),
		cmocka_unit_test(an_outlier_gets_a_line_and_does_not_move_the_answer),
		cmocka_unit_test(so_does_an_overloaded_machine),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
