/* From readings to figures: scaling, formulas and ratios. */
#include "config.h"

#include "unit.h"

#include "hwinfo/events.h"
#include "output/view/counters.h"
#include "sources/counters/formula.h"
#include "sources/counters/perf_counter.h"

#include <stdio.h>

TEST(a_full_count_is_left_exact)
{
	struct reading reading = { (UINT64_C(1) << 53) - 1, 999, 999 }, idle = { 0, 0, 0 };

	assert_int_equal((uint64_t)perf_counter_estimate(&reading, 1, true).value, reading.value);
	assert_close(perf_counter_estimate(&idle, 1, true).value, 0, 0);
}

TEST(scaling_does_not_overflow)
{
	/* A day on 128 cores at 3 GHz. */
	struct reading reading = { 8294400000000000, 11059200000000000, 2764800000000000 };
	struct estimate estimate = perf_counter_estimate(&reading, 1, true);

	assert_close(estimate.value, 4 * 8294400000000000.0, 8);
	assert_close(estimate.coverage, 0.25, 0);
}

TEST(an_event_that_never_ran_is_not_zero)
{
	assert_false(
		measured(perf_counter_estimate(&(struct reading){ 0, 1000, 0 }, 1, true).value));
}

TEST(kinds_of_core_add_up_before_scaling)
{
	struct reading whole[] = { { 900, 100, 30 }, { 700, 100, 70 } };
	struct reading shared[] = { { 450, 100, 15 }, { 350, 100, 35 } };
	struct reading one_kind[] = { { 0, 100, 0 }, { 700, 100, 100 } };

	assert_close(perf_counter_estimate(whole, 2, true).value, 1600, 0);
	assert_close(perf_counter_estimate(whole, 2, true).coverage, 1, 0);
	assert_close(perf_counter_estimate(shared, 2, true).value, 1600, 0);
	assert_close(perf_counter_estimate(shared, 2, false).value, 800, 0);
	assert_close(perf_counter_estimate(one_kind, 2, true).value, 700, 0);
}

static double derive(const char *derived, const char *postfix, uint64_t hertz)
{
	static const double terms[] = { 1000, 200, 30, 4 };
	struct event event = { .term_count = COUNT_OF(terms) };

	assert_true(presets_formula(derived, postfix, &event));
	return formula_value(event.formula, terms, COUNT_OF(terms), hertz);
}

TEST(each_way_of_deriving_is_followed)
{
	assert_close(derive("NOT_DERIVED", "", 0), 1000, 0);
	assert_close(derive("DERIVED_CMPD", "", 0), 1000, 0);
	assert_close(derive("DERIVED_ADD", "", 0), 1234, 0);
	assert_close(derive("DERIVED_SUB", "", 0), 766, 0);
	assert_close(derive("DERIVED_PS", "", 5000), 1000, 0);
	assert_close(derive("DERIVED_ADD_PS", "", 5000), 1170, 0);
	assert_close(derive("DERIVED_POSTFIX", "N0|N1|2|*|+|N2|4|*|+|N3|8|*|+|", 0), 1552, 0);
	assert_false(presets_formula("DERIVED_NEW", "N0|", &(struct event){ .term_count = 1 }));
	assert_false(presets_formula("DERIVED_PS", "", &(struct event){ .term_count = 1 }));
}

TEST(formulas_give_no_nonsense)
{
	assert_close(derive("DERIVED_POSTFIX", "N1|N0|-|", 0), 0, 0);
	assert_close(derive("DERIVED_POSTFIX", "N1|N0|-|N0|+|", 0), 200, 0);
	assert_false(measured(derive("DERIVED_POSTFIX", "N0|N1|N1|-|/|", 0)));
	assert_false(measured(derive("DERIVED_PS", "", 0)));
	assert_false(measured(formula_value("N0|0|*|", (double[]){ UNMEASURED }, 1, 0)));
}

TEST(broken_formulas_are_refused)
{
	static const char *const broken[] = {
		"",      "|",       "N2|",      "N|",   "N0|N1|",
		"N0|+|", "N0|x|+|", "N0|N1|%|", "N-1|", "N99999999999999999999|"
	};
	char deepest[EVENT_FORMULA_SIZE] = "";

	for (size_t i = 0; i < COUNT_OF(broken); i++)
		assert_false(formula_is_valid(broken[i], 2));
	for (size_t i = 0; i + 1 < sizeof(deepest); i++)
		deepest[i] = i % 2 ? '|' : '1';
	assert_false(formula_is_valid(deepest, 2));
}

static struct ratio ratio_between(const char *part, const char *whole, double divisor)
{
	struct counter counters[] = { { .value = 30 }, { .value = divisor } };
	struct record record = { .counters = counters, .counter_count = 2 };

	snprintf(counters[0].name, COUNTER_NAME_SIZE, "%s", part);
	snprintf(counters[1].name, COUNTER_NAME_SIZE, "%s", whole);
	record.metrics[METRIC_WALL] = 120;
	struct ratio ratio = ratio_of(&record, counters);
	ratio.whole = NULL;
	return ratio;
}

TEST(ratios_pair_any_spellings)
{
	static const struct {
		const char *part, *whole;
		int kind;
	} cases[] = {
		{ "papi_tot_ins", "CPU-CYCLES", RATIO_PER_CYCLE },
		{ "icx::inst_retired.any_p:u", "PAPI_TOT_CYC:u", RATIO_PER_CYCLE },
		{ "PAPI_BR_MSP", "branch-instructions", RATIO_MISS_RATE },
		{ "PAPI_BR_MSP", "PAPI_BR_CN", RATIO_MISS_RATE },
		{ "cache-misses", "perf::cache-references", RATIO_MISS_RATE },
		{ "LLC-store-misses", "LLC-stores", RATIO_MISS_RATE },
		{ "PAPI_L3_TCM", "papi_l3_tca", RATIO_MISS_RATE },
		{ "PAPI_L1_DCM", "PAPI_LST_INS", RATIO_MISS_RATE },
		{ "PAPI_DP_OPS", "cycles", RATIO_FLOPS },
		{ "cycles", "instructions", RATIO_NONE },
		{ "instructions:k", "cycles", RATIO_NONE },
		{ "instructions", "ref-cycles", RATIO_NONE },
		{ "INST_RETIRED:ANY_P:c=1", "cycles", RATIO_NONE },
		{ "LLC-load-misses", "LLC-stores", RATIO_NONE },
		{ "PAPI_L2_DCM", "PAPI_L3_DCA", RATIO_NONE },
	};

	for (size_t i = 0; i < COUNT_OF(cases); i++) {
		struct ratio ratio = ratio_between(cases[i].part, cases[i].whole, 120);
		assert_int_equal(ratio.kind, cases[i].kind);
		assert_close(ratio.value, cases[i].kind == RATIO_NONE ? 0 : 0.25, 0);
	}
	assert_int_equal(ratio_between("instructions", "cycles", 0).kind, RATIO_NONE);
	assert_int_equal(ratio_between("instructions", "cycles", UNMEASURED).kind, RATIO_NONE);
}

static void check_preset(void *context, const char *name, const char *description)
{
	struct event event;

	(void)description;
	++*(int *)context;
	events_look_up(NULL, name, &event);
	assert_true(event_is_sound(&event));
	assert_in_range(event.status, EVENT_FOUND, EVENT_ABSENT);
}

static void check_native(void *context, const char *pmu, const char *name, const char *description)
{
	char qualified[EVENT_NAME_SIZE];
	struct event event;

	(void)description;
	snprintf(qualified, sizeof(qualified), "%s::%s", pmu, name);
	natives_find(qualified, &event);
	assert_true(event_is_sound(&event));
	*(int *)context += event.status == EVENT_FOUND;
}

TEST(the_dictionaries_know_what_they_list)
{
	int presets = 0, natives = 0;

	presets_each(check_preset, &presets);
	natives_each(check_native, &natives);
	assert_true(presets > 0 || presets_start());
	assert_true(natives > 0 || natives_start());
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_full_count_is_left_exact),
		cmocka_unit_test(scaling_does_not_overflow),
		cmocka_unit_test(an_event_that_never_ran_is_not_zero),
		cmocka_unit_test(kinds_of_core_add_up_before_scaling),
		cmocka_unit_test(each_way_of_deriving_is_followed),
		cmocka_unit_test(formulas_give_no_nonsense),
		cmocka_unit_test(broken_formulas_are_refused),
		cmocka_unit_test(ratios_pair_any_spellings),
		cmocka_unit_test(the_dictionaries_know_what_they_list),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
