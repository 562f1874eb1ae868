#include "config.h"

#include "base/generic_events.h"

#include <linux/perf_event.h>
#include <stdio.h>
#include <stdlib.h>
#include <strings.h>

/* Not in the headers before Linux 5.13. */
#define SOFTWARE_CGROUP_SWITCHES 11

#define HARDWARE(id) PERF_TYPE_HARDWARE, PERF_COUNT_HW_##id
#define SOFTWARE(id) PERF_TYPE_SOFTWARE, PERF_COUNT_SW_##id

static const struct {
	const char *name, *alias;
	uint32_t type, config;
	const char *description;
} plain[] = {
	{ "cycles", "cpu-cycles", HARDWARE(CPU_CYCLES), "CPU cycles" },
	{ "instructions", "", HARDWARE(INSTRUCTIONS), "Instructions completed" },
	{ "cache-references", "", HARDWARE(CACHE_REFERENCES),
	  "Accesses to a cache, often the last" },
	{ "cache-misses", "", HARDWARE(CACHE_MISSES), "Misses in that cache" },
	{ "branches", "branch-instructions", HARDWARE(BRANCH_INSTRUCTIONS), "Branches completed" },
	{ "branch-misses", "", HARDWARE(BRANCH_MISSES), "Branches mispredicted" },
	{ "bus-cycles", "", HARDWARE(BUS_CYCLES), "Bus cycles" },
	{ "stalled-cycles-frontend", "idle-cycles-frontend", HARDWARE(STALLED_CYCLES_FRONTEND),
	  "Cycles spent waiting for instructions" },
	{ "stalled-cycles-backend", "idle-cycles-backend", HARDWARE(STALLED_CYCLES_BACKEND),
	  "Cycles spent waiting for data or for an execution unit" },
	{ "ref-cycles", "", HARDWARE(REF_CPU_CYCLES), "Cycles at the nominal frequency" },
	{ "task-clock", "", SOFTWARE(TASK_CLOCK), "Nanoseconds on a CPU" },
	{ "cpu-clock", "", SOFTWARE(CPU_CLOCK), "Nanoseconds on a CPU, by that CPU's clock" },
	{ "page-faults", "faults", SOFTWARE(PAGE_FAULTS), "Page faults" },
	{ "minor-faults", "", SOFTWARE(PAGE_FAULTS_MIN), "Page faults served from memory" },
	{ "major-faults", "", SOFTWARE(PAGE_FAULTS_MAJ), "Page faults that waited for storage" },
	{ "context-switches", "cs", SOFTWARE(CONTEXT_SWITCHES), "Context switches" },
	{ "cpu-migrations", "migrations", SOFTWARE(CPU_MIGRATIONS), "Moves to another CPU" },
	{ "cgroup-switches", "", PERF_TYPE_SOFTWARE, SOFTWARE_CGROUP_SWITCHES,
	  "Context switches to a task of another cgroup" },
	{ "alignment-faults", "", SOFTWARE(ALIGNMENT_FAULTS), "Unaligned accesses mended" },
	{ "emulation-faults", "", SOFTWARE(EMULATION_FAULTS), "Instructions emulated" },
};

#define LOADS (1 << PERF_COUNT_HW_CACHE_OP_READ)
#define STORES (1 << PERF_COUNT_HW_CACHE_OP_WRITE)
#define PREFETCHES (1 << PERF_COUNT_HW_CACHE_OP_PREFETCH)

static const struct {
	const char *name, *description;
	unsigned operations;
} caches[] = {
	[PERF_COUNT_HW_CACHE_L1D] = { "L1-dcache", "Level 1 data cache",
				      LOADS | STORES | PREFETCHES },
	[PERF_COUNT_HW_CACHE_L1I] = { "L1-icache", "Level 1 instruction cache",
				      LOADS | PREFETCHES },
	[PERF_COUNT_HW_CACHE_LL] = { "LLC", "Last-level cache", LOADS | STORES | PREFETCHES },
	[PERF_COUNT_HW_CACHE_DTLB] = { "dTLB", "Data TLB", LOADS | STORES | PREFETCHES },
	[PERF_COUNT_HW_CACHE_ITLB] = { "iTLB", "Instruction TLB", LOADS },
	[PERF_COUNT_HW_CACHE_BPU] = { "branch", "Branch predictor", LOADS },
	[PERF_COUNT_HW_CACHE_NODE] = { "node", "Local memory", LOADS | STORES | PREFETCHES },
};

/* By operation, then by result. */
static const char *const accesses[][2] = {
	[PERF_COUNT_HW_CACHE_OP_READ] = { "loads", "load-misses" },
	[PERF_COUNT_HW_CACHE_OP_WRITE] = { "stores", "store-misses" },
	[PERF_COUNT_HW_CACHE_OP_PREFETCH] = { "prefetches", "prefetch-misses" },
};

/* Not cache-misses for PAPI_L3_TCM and the like: which cache that means differs among CPUs. */
static const struct {
	const char *preset, *generic;
} stand_ins[] = {
	{ "PAPI_TOT_CYC", "cycles" },
	{ "PAPI_TOT_INS", "instructions" },
	{ "PAPI_REF_CYC", "ref-cycles" },
	{ "PAPI_BR_INS", "branches" },
	{ "PAPI_BR_MSP", "branch-misses" },
	{ "PAPI_L1_DCM", "L1-dcache-load-misses" },
	{ "PAPI_L1_ICM", "L1-icache-load-misses" },
	{ "PAPI_TLB_IM", "iTLB-load-misses" },
};

struct cache_event {
	char name[32], description[48];
};

#define CACHE_EVENT_COUNT (COUNT_OF(caches) * COUNT_OF(accesses) * 2)

/* False for an operation that the cache cannot have. */
static bool cache_event_at(size_t index, struct cache_event *event)
{
	size_t result = index % 2, operation = index / 2 % COUNT_OF(accesses);
	size_t cache = index / 2 / COUNT_OF(accesses);
	const char *access = accesses[operation][result];

	snprintf(event->name, sizeof(event->name), "%s-%s", caches[cache].name, access);
	snprintf(event->description, sizeof(event->description), "%s: %s",
		 caches[cache].description, access);
	return caches[cache].operations & 1U << operation;
}

/* If the next word is among the blank-separated `words`, moves past it and its hyphen. */
static bool take_word(const char **cursor, const char *words)
{
	for (size_t len; (len = strcspn(words, " ")) > 0; words += len + (words[len] == ' ')) {
		if (strncasecmp(*cursor, words, len) != 0)
			continue;
		const char *rest = *cursor + len;
		if (*rest == '\0' || (*rest == '-' && rest[1] != '\0')) {
			*cursor = rest + (*rest == '-');
			return true;
		}
	}
	return false;
}

/* The index of the list that has the next word, or -1. */
static int take_one_of(const char **cursor, const char *const *lists, size_t count)
{
	for (size_t i = 0; i < count; i++)
		if (take_word(cursor, lists[i]))
			return (int)i;
	return -1;
}

/* perf's CACHE-OPERATION-RESULT, in which either of the last two may be left out: LLC-misses. */
static bool parse_cache_event(const char *name, uint64_t *config)
{
	/* Without perf's "L2", which means the last level, and would mislead. */
	static const char *const cache_words[COUNT_OF(caches)] = {
		[PERF_COUNT_HW_CACHE_L1D] = "L1-dcache L1-data l1-d l1d",
		[PERF_COUNT_HW_CACHE_L1I] = "L1-icache L1-instruction l1-i l1i",
		[PERF_COUNT_HW_CACHE_LL] = "LLC",
		[PERF_COUNT_HW_CACHE_DTLB] = "dTLB d-tlb Data-TLB",
		[PERF_COUNT_HW_CACHE_ITLB] = "iTLB i-tlb Instruction-TLB",
		[PERF_COUNT_HW_CACHE_BPU] = "branch bpu btb bpc",
		[PERF_COUNT_HW_CACHE_NODE] = "node",
	};
	static const char *const operation_words[] = {
		[PERF_COUNT_HW_CACHE_OP_READ] = "loads load read",
		[PERF_COUNT_HW_CACHE_OP_WRITE] = "stores store write",
		[PERF_COUNT_HW_CACHE_OP_PREFETCH] = "prefetches prefetch",
	};
	static const char *const result_words[] = {
		[PERF_COUNT_HW_CACHE_RESULT_ACCESS] = "refs reference ops access",
		[PERF_COUNT_HW_CACHE_RESULT_MISS] = "misses miss",
	};
	int cache = take_one_of(&name, cache_words, COUNT_OF(cache_words));
	int operation = take_one_of(&name, operation_words, COUNT_OF(operation_words));
	int result = take_one_of(&name, result_words, COUNT_OF(result_words));

	/* branch-miss is far more likely a mistyped branch-misses, which is another event. */
	if (cache < 0 || *name ||
	    (operation < 0 && (result < 0 || cache == PERF_COUNT_HW_CACHE_BPU)))
		return false;
	operation = MAX(operation, 0);
	*config = (unsigned)(cache | operation << 8 | MAX(result, 0) << 16);
	return caches[cache].operations & 1U << operation;
}

static bool is_raw_code(const char *name)
{
	if (*name != 'r' && *name != 'R')
		return false;
	size_t digits = strspn(name + 1, "0123456789abcdefABCDEF");
	return digits > 0 && digits <= 16 && name[1 + digits] == '\0';
}

static bool found(struct event_code *code, uint32_t type, uint64_t config)
{
	*code = (struct event_code){ .type = type, .config = { config } };
	return true;
}

bool generic_find(const char *name, struct event_code *code)
{
	uint64_t config;

	for (size_t i = 0; *name && i < COUNT_OF(plain); i++)
		if (strcasecmp(name, plain[i].name) == 0 || strcasecmp(name, plain[i].alias) == 0)
			return found(code, plain[i].type, plain[i].config);
	if (parse_cache_event(name, &config))
		return found(code, PERF_TYPE_HW_CACHE, config);
	return is_raw_code(name) && found(code, PERF_TYPE_RAW, strtoull(name + 1, NULL, 16));
}

const char *generic_for_preset(const char *preset)
{
	for (size_t i = 0; i < COUNT_OF(stand_ins); i++)
		if (strcasecmp(preset, stand_ins[i].preset) == 0)
			return stand_ins[i].generic;
	return NULL;
}

const char *generic_alias_of(const char *name)
{
	for (size_t i = 0; i < COUNT_OF(plain); i++)
		if (*plain[i].alias && same(name, plain[i].name))
			return plain[i].alias;
	return NULL;
}

void generic_each(generic_visitor *visit, void *context)
{
	struct cache_event cache;

	for (size_t i = 0; i < COUNT_OF(plain); i++) {
		bool hardware = plain[i].type == PERF_TYPE_HARDWARE;
		visit(context, hardware ? GENERIC_HARDWARE : GENERIC_SOFTWARE, plain[i].name,
		      plain[i].description);
		if (*plain[i].alias)
			visit(context, GENERIC_ALIAS, plain[i].alias, plain[i].name);
	}
	for (size_t i = 0; i < CACHE_EVENT_COUNT; i++)
		if (cache_event_at(i, &cache))
			visit(context, GENERIC_CACHE, cache.name, cache.description);
	for (size_t i = 0; i < COUNT_OF(stand_ins); i++)
		visit(context, GENERIC_PRESET, stand_ins[i].preset, stand_ins[i].generic);
}

bool generic_is_clock(const struct event_code *code)
{
	return code->type == PERF_TYPE_SOFTWARE && (code->config[0] == PERF_COUNT_SW_TASK_CLOCK ||
						    code->config[0] == PERF_COUNT_SW_CPU_CLOCK);
}
