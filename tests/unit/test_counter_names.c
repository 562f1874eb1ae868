/* From names to codes, without the libraries. */
#include "config.h"

#include "unit.h"

#include "base/generic_events.h"
#include "base/nearest.h"
#include "sources/counters/open_error.h"
#include "sources/counters/resolve.h"
#include "sources/counters/sysfs.h"

#include <limits.h>
#include <linux/perf_event.h>
#include <stdio.h>

#define USER_ONLY (EVENT_NO_KERNEL | EVENT_NO_HYPERVISOR)

static const char *pmus(const char *machine)
{
	static char path[PATH_MAX];

	snprintf(path, sizeof(path), "%s/pmus/%s", getenv("FIXTURES"), machine);
	return path;
}

static void assert_code(const struct event *event, uint32_t type, uint64_t config)
{
	assert_int_equal(event->status, EVENT_FOUND);
	assert_true(event_is_sound(event));
	assert_int_equal(event->terms[0].type, type);
	assert_int_equal(event->terms[0].config[0], config);
}

TEST(modifiers_are_split_off)
{
	static const struct {
		const char *name, *base;
		uint32_t flags;
	} cases[] = {
		{ "cycles", "cycles", 0 },
		{ "CYCLES:U", "CYCLES", USER_ONLY },
		{ "cycles:k", "cycles", EVENT_NO_USER | EVENT_NO_HYPERVISOR },
		{ "cycles:uk", "cycles", EVENT_NO_HYPERVISOR },
		{ "cycles:u:k", "cycles", EVENT_NO_HYPERVISOR },
		{ "cycles:Hpp", "cycles", EVENT_NO_GUEST },
		{ "perf::cs:u", "perf::cs", USER_ONLY },
		{ "INST_RETIRED:ANY_P", "INST_RETIRED:ANY_P", 0 },
		{ "INST_RETIRED:u=1", "INST_RETIRED:u=1", 0 },
		{ "cycles:", "cycles:", 0 },
		{ "", "", 0 },
	};

	for (size_t i = 0; i < COUNT_OF(cases); i++) {
		struct event_name split = event_name_split(cases[i].name);
		assert_string_equal(split.base, cases[i].base);
		assert_int_equal(split.flags, cases[i].flags);
	}
}

TEST(only_real_generic_names_are_found)
{
	static const char *const wrong[] = {
		"",    "r",    "r12g",       "cycle",       "iTLB-stores", "r11112222333344445",
		"LLC", "LLC-", "LLC-loads-", "load-misses", "LLCmisses",   "branch-miss"
	};
	struct event_code code;

	for (size_t i = 0; i < COUNT_OF(wrong); i++)
		assert_false(generic_find(wrong[i], &code));
	assert_true(generic_find("R1000000C0", &code));
	assert_int_equal(code.type, PERF_TYPE_RAW);
	assert_int_equal(code.config[0], 0x1000000c0);
}

static void check_listed(void *context, enum generic_kind kind, const char *name,
			 const char *description)
{
	struct event_code code, other;

	++*(int *)context;
	assert_true(generic_find(kind == GENERIC_PRESET ? generic_for_preset(name) : name, &code));
	if (kind == GENERIC_PRESET || kind == GENERIC_ALIAS) {
		assert_true(generic_find(description, &other));
		assert_memory_equal(&code, &other, sizeof(code));
	}
}

TEST(every_listed_name_is_found)
{
	int count = 0;

	generic_each(check_listed, &count);
	assert_true(count > 0);
}

TEST(the_nearest_name_wins)
{
	struct nearest nearest = { .typed = "papi_l2_dmc" };

	nearest_offer(&nearest, "cycles");
	assert_false(nearest_is_likely(&nearest));
	nearest_offer(&nearest, "PAPI_L1_DCM");
	assert_int_equal(nearest.distance, 2);
	nearest_offer(&nearest, "PAPI_L2_DCM");
	nearest_offer(&nearest, "PAPI_L2_DMCC");
	assert_string_equal(nearest.name, "PAPI_L2_DCM");
	assert_int_equal(nearest.distance, 1);
	assert_true(nearest_is_likely(&nearest));
}

TEST(kinds_of_core_are_read)
{
	static const char *const of_one_kind[] = { "uniform", "atoms-offline", "missing" };
	struct core_kinds kinds;

	core_kinds_read(&kinds, pmus("hybrid"));
	assert_int_equal(kinds.count, 2);
	assert_memory_equal(kinds.types, ((uint32_t[]){ 4, 10 }), 2 * sizeof(uint32_t));
	core_kinds_read(&kinds, pmus("big-little"));
	assert_int_equal(kinds.count, 3);
	assert_memory_equal(kinds.types, ((uint32_t[]){ 7, 8, 9 }), 3 * sizeof(uint32_t));
	for (size_t i = 0; i < COUNT_OF(of_one_kind); i++) {
		core_kinds_read(&kinds, pmus(of_one_kind[i]));
		assert_int_equal(kinds.count, 0);
	}
}

TEST(fields_go_where_the_kernel_says)
{
	struct event event;

	sysfs_find_spelt_out(pmus("uniform"), "cpu/event=0x1c2,umask=16,name=x/u", &event);
	assert_code(&event, 4, 0x1000010c2);
	assert_int_equal(event.terms[0].flags, USER_ONLY);
	sysfs_find_spelt_out(pmus("hybrid"), "CPU_CORE/Mem-Loads,ldlat=30,inv/", &event);
	assert_code(&event, 4, 0x8001cd);
	assert_int_equal(event.terms[0].config[1], 30);
	sysfs_find_spelt_out(pmus("uniform"), "cpu/total-slots,umask=1/", &event);
	assert_code(&event, 4, 0x13c);
	assert_string_equal(event.formula, "N0|2|*|");
	sysfs_find_spelt_out(pmus("hybrid"), "cpu_atom/instructions/", &event);
	assert_code(&event, PERF_TYPE_HARDWARE, UINT64_C(10) << 32 | PERF_COUNT_HW_INSTRUCTIONS);
	sysfs_find_spelt_out(pmus("hybrid"), "cpu_atom/r1234/", &event);
	assert_code(&event, 10, 0x1234);
}

TEST(wrong_fields_are_refused)
{
	static const char *const wrong[] = {
		"cpu/",
		"cpu//",
		"/event=1/",
		"cpu/event=1/z",
		"cpu/event=/",
		"cpu/event=-1/",
		"cpu/evnet=1/",
		"cpu/event=0x1000/",
		"cpu/event=1,/",
		"cpu/event=1/u/",
		"page-faults/period=1/",
		"cpu/config=99999999999999999999/",
	};
	struct event event;

	for (size_t i = 0; i < COUNT_OF(wrong); i++) {
		sysfs_find_spelt_out(pmus("uniform"), wrong[i], &event);
		assert_int_equal(event.status, EVENT_MALFORMED);
	}
	sysfs_find_spelt_out(pmus("uniform"), "cpu_atom/event=1/", &event);
	assert_int_equal(event.status, EVENT_ABSENT);
}

TEST(a_bare_name_needs_one_owner)
{
	struct event event;

	assert_true(sysfs_find_alias(pmus("hybrid"), "MEM-LOADS", &event));
	assert_code(&event, 4, 0x1cd);
	assert_true(sysfs_find_alias(pmus("hybrid"), "topdown-retiring", &event));
	assert_int_equal(event.status, EVENT_ABSENT);
	assert_false(sysfs_find_alias(pmus("uniform"), "total-slots.scale", &event));
}

static void answer_raw(void *context, const char *name, struct event *event)
{
	(void)name;
	++*(int *)context;
	event_found(event, (struct event_code){ .type = PERF_TYPE_RAW, .config = { 0xc0 } });
}

TEST(a_hybrid_cpu_gets_generic_events_for_presets)
{
	struct core_kinds kinds = { 0 };
	int questions = 0;
	struct resolver resolver = { &kinds, answer_raw, &questions };
	struct event event;
	struct error err;

	assert_int_equal(event_resolve(&resolver, "PAPI_TOT_INS", &event, &err), 0);
	assert_code(&event, PERF_TYPE_RAW, 0xc0);
	core_kinds_read(&kinds, pmus("hybrid"));
	assert_int_equal(event_resolve(&resolver, "PAPI_TOT_INS", &event, &err), 0);
	assert_code(&event, PERF_TYPE_HARDWARE, PERF_COUNT_HW_INSTRUCTIONS);
	assert_int_equal(questions, 1);
}

TEST(a_trial_gives_the_reason)
{
	struct counter_scope scope = { 0 };
	struct error err = { 0 };
	struct event event;
	bool user_only;

	event_not_found(&event, EVENT_ABSENT, REASON_NOT_SUPPORTED, "not here");
	assert_false(event_try_open(&event, &scope, &user_only, &err));
	assert_string_equal(err.text, "not here");
	assert_int_equal(err.reason, REASON_NOT_SUPPORTED);
	/* No kernel has such a PMU; which reason comes first depends on our permissions. */
	event_found(&event, (struct event_code){ .type = INT32_MAX });
	assert_false(event_try_open(&event, &scope, &user_only, &err));
	assert_true(err.reason == REASON_EVENT_NOT_OFFERED || err.reason == REASON_PARANOID_USER ||
		    err.reason == REASON_PERF_DENIED || err.reason == REASON_PERF_BLOCKED);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(modifiers_are_split_off),
		cmocka_unit_test(only_real_generic_names_are_found),
		cmocka_unit_test(every_listed_name_is_found),
		cmocka_unit_test(the_nearest_name_wins),
		cmocka_unit_test(kinds_of_core_are_read),
		cmocka_unit_test(fields_go_where_the_kernel_says),
		cmocka_unit_test(wrong_fields_are_refused),
		cmocka_unit_test(a_bare_name_needs_one_owner),
		cmocka_unit_test(a_hybrid_cpu_gets_generic_events_for_presets),
		cmocka_unit_test(a_trial_gives_the_reason),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
