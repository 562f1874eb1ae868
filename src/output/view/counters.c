#include "config.h"

#include "output/view/counters.h"

#include "base/generic_events.h"

#include <linux/perf_event.h>
#include <strings.h>

/* In the code of a generic cache event. */
#define CACHE_MISS (PERF_COUNT_HW_CACHE_RESULT_MISS << 16)

/* libpfm4's names for what the kernel has a generic event for. */
static const struct {
	const char *generic, *natives[7];
} synonyms[] = {
	{ "cycles",
	  { "PERF_COUNT_HW_CPU_CYCLES", "CPU_CYCLES", "UNHALTED_CORE_CYCLES", "CPU_CLK_UNHALTED",
	    "CPU_CLK_UNHALTED:THREAD_P", "CYCLES_NOT_IN_HALT" } },
	{ "instructions",
	  { "PERF_COUNT_HW_INSTRUCTIONS", "INST_RETIRED", "INST_RETIRED:ANY_P",
	    "INSTRUCTION_RETIRED", "INSTRUCTIONS_RETIRED", "RETIRED_INSTRUCTIONS" } },
	{ "branches",
	  { "PERF_COUNT_HW_BRANCH_INSTRUCTIONS", "BR_INST_RETIRED:ALL_BRANCHES",
	    "BRANCH_INSTRUCTIONS_RETIRED", "RETIRED_BRANCH_INSTRUCTIONS", "BR_RETIRED" } },
	{ "branch-misses",
	  { "PERF_COUNT_HW_BRANCH_MISSES", "BR_MISP_RETIRED:ALL_BRANCHES",
	    "MISPREDICTED_BRANCH_RETIRED", "RETIRED_BRANCH_INSTRUCTIONS_MISPREDICTED",
	    "BR_MIS_PRED_RETIRED" } },
	{ "cache-references", { "PERF_COUNT_HW_CACHE_REFERENCES", "LLC_REFERENCES" } },
	{ "cache-misses", { "PERF_COUNT_HW_CACHE_MISSES", "LLC_MISSES" } },
	{ "task-clock", { "PERF_COUNT_SW_TASK_CLOCK" } },
	{ "cpu-clock", { "PERF_COUNT_SW_CPU_CLOCK" } },
};

/* The first divisor that the record has is taken. Caches with names that match need no row. */
static const struct {
	const char *part, *whole;
	int kind;
} pairs[] = {
	{ "instructions", "cycles", RATIO_PER_CYCLE },
	{ "branch-misses", "branches", RATIO_MISS_RATE },
	{ "PAPI_BR_MSP", "PAPI_BR_CN", RATIO_MISS_RATE },
	{ "cache-misses", "cache-references", RATIO_MISS_RATE },
	{ "PAPI_L1_DCM", "PAPI_LST_INS", RATIO_MISS_RATE },
	{ "PAPI_L1_LDM", "PAPI_LD_INS", RATIO_MISS_RATE },
	{ "PAPI_L1_STM", "PAPI_SR_INS", RATIO_MISS_RATE },
};

static const char *const flop_counts[] = { "PAPI_FP_OPS", "PAPI_SP_OPS", "PAPI_DP_OPS",
					   "RETIRED_SSE_AVX_FLOPS:ANY" };

/* Without libpfm4's PMU:: in front, and with a colon for the dot that it also takes. */
static struct event_name plain_name(const char *name)
{
	const char *prefix_end = strstr(name, "::");
	struct event_name plain = event_name_split(prefix_end ? prefix_end + 2 : name);

	for (char *dot; (dot = strchr(plain.base, '.'));)
		*dot = ':';
	return plain;
}

/* The generic event that a name stands for, in any of its spellings. */
static bool find_generic(const char *name, struct event_code *code)
{
	struct event_name plain = plain_name(name);
	const char *generic = generic_for_preset(plain.base);

	for (size_t i = 0; i < COUNT_OF(synonyms); i++)
		for (const char *const *native = synonyms[i].natives; *native; native++)
			if (strcasecmp(plain.base, *native) == 0)
				generic = synonyms[i].generic;
	return generic_find(generic ? generic : plain.base, code);
}

static bool has_code(const struct counter *counter, const struct event_code *code)
{
	struct event_code own;

	return find_generic(counter->name, &own) && own.type == code->type &&
	       own.config[0] == code->config[0];
}

/* A generic name stands for all its spellings; any other, only for itself. */
static bool is(const struct counter *counter, const char *name)
{
	struct event_code code;

	return generic_find(name, &code) ? has_code(counter, &code)
					 : strcasecmp(plain_name(counter->name).base, name) == 0;
}

static bool in_same_mode(const struct counter *a, const struct counter *b)
{
	return a->user_only == b->user_only &&
	       (a->user_only || plain_name(a->name).flags == plain_name(b->name).flags);
}

/* PAPI_L2_DCM and PAPI_L2_DCA, or LLC-load-misses and LLC-loads. */
static bool are_misses_and_accesses(const struct counter *part, const struct counter *whole)
{
	struct event_name name = plain_name(part->name);
	size_t len = strlen(name.base);
	struct event_code code;

	if (len == strlen("PAPI_L2_DCM") && strncasecmp(name.base, "PAPI_L", 6) == 0 &&
	    strcasecmp(name.base + len - 2, "CM") == 0) {
		name.base[len - 1] = 'A';
		return is(whole, name.base);
	}
	if (!generic_find(name.base, &code) || code.type != PERF_TYPE_HW_CACHE ||
	    !(code.config[0] & CACHE_MISS))
		return false;
	code.config[0] -= CACHE_MISS;
	return has_code(whole, &code);
}

static struct ratio divide(int kind, const struct counter *part, const struct counter *whole)
{
	return (struct ratio){ .kind = kind, .value = part->value / whole->value, .whole = whole };
}

static bool can_divide(const struct counter *part, const struct counter *whole)
{
	return whole->value > 0 && in_same_mode(part, whole);
}

struct ratio ratio_of(const struct record *record, const struct counter *counter)
{
	const struct counter *first = record->counters, *end = first + record->counter_count;
	double wall = record->metrics[METRIC_WALL];

	for (size_t i = 0; i < COUNT_OF(flop_counts); i++)
		if (is(counter, flop_counts[i]) && wall > 0)
			return (struct ratio){ .kind = RATIO_FLOPS,
					       .value = counter->value / wall };
	for (const struct counter *whole = first; whole < end; whole++)
		if (can_divide(counter, whole) && are_misses_and_accesses(counter, whole))
			return divide(RATIO_MISS_RATE, counter, whole);
	for (size_t i = 0; i < COUNT_OF(pairs); i++) {
		if (!is(counter, pairs[i].part))
			continue;
		for (const struct counter *whole = first; whole < end; whole++)
			if (can_divide(counter, whole) && is(whole, pairs[i].whole))
				return divide(pairs[i].kind, counter, whole);
	}
	return (struct ratio){ .kind = RATIO_NONE };
}

bool counter_is_clock(const char *name)
{
	struct event_code code;
	return find_generic(name, &code) && generic_is_clock(&code);
}

struct quantity counter_figure(const struct counter *counter)
{
	return counter_is_clock(counter->name) ? units_seconds(counter->value / 1e9)
					       : units_si(counter->value, "");
}

void counter_details(struct buf *text, const struct record *record, const struct counter *counter,
		     const struct counter *least_covered)
{
	struct ratio ratio = ratio_of(record, counter);

	if (ratio.kind == RATIO_PER_CYCLE)
		buf_printf(text, "%.2f per cycle", ratio.value);
	else if (ratio.kind == RATIO_MISS_RATE)
		buf_printf(text, "%.2f%% of %s", 100 * ratio.value, ratio.whole->name);
	else if (ratio.kind == RATIO_FLOPS)
		buf_puts(text, units_si(ratio.value, "FLOP/s").text);
	if (counter_is_partial(least_covered))
		buf_printf(text, "%s%.1f%% coverage", text->len ? "; " : "",
			   100 * least_covered->coverage);
	if (counter->user_only)
		buf_printf(text, "%suser-only", text->len ? "; " : "");
}
