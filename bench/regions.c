/*
 * What a push and a pop cost, against the clock and counter reads that they cannot do without.
 * Run it under `timem --preload`, with as many events in -e as its argument says. With the module
 * `ranges`, it also compares an NVTX range with a push and a pop.
 */
#include "config.h"

#include "abi/event_attr.h"
#include "base/clock.h"
#include "libpreload/modules/ranges/nvtx_api.h"
#include "libpreload/timem.h"

#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

#define ROUNDS 41
#define PAIRS 10000
#define MOST_EVENTS 8
#define TARGET 2.0
#define RANGE_TARGET 1.1
#define NVTX_PUSH 9
#define NVTX_POP 11

static int events[MOST_EVENTS];
static long event_count;

static void read_everything(void)
{
	uint64_t reading[3];

	for (long i = 0; i < event_count; i++)
		if (read(events[i], reading, sizeof(reading)) < 0)
			abort();
	clock_own_cpu();
	clock_now();
}

static void reads_alone(void)
{
	read_everything();
	read_everything();
}

static void push_and_pop(void)
{
	timem_push_region("a region with a name");
	timem_pop_region("a region with a name");
}

/* NVTX's headers call the tool through these pointers, and do nothing more. */
static nvtx_function push_range, pop_range;

static int get_table(enum nvtx_module module, nvtx_function ***table, unsigned *count)
{
	static nvtx_function *places[] = { [NVTX_PUSH] = &push_range, [NVTX_POP] = &pop_range };

	*table = places;
	*count = NVTX_POP + 1;
	return module == NVTX_PLAIN;
}

static const void *get_export(uint32_t id)
{
	static const struct nvtx_callbacks callbacks = { sizeof(callbacks), get_table };

	return id == NVTX_TABLE_OF_CALLBACKS ? &callbacks : NULL;
}

static void range(void)
{
	((int (*)(const char *))push_range)("a region with a name");
	((int (*)(void))pop_range)();
}

static double nanoseconds_for(void (*pair)(void))
{
	int64_t start = clock_own_cpu();

	for (int i = 0; i < PAIRS; i++)
		pair();
	return (double)(clock_own_cpu() - start) / PAIRS;
}

static int ascending(const void *left, const void *right)
{
	const double *a = left, *b = right;
	return (*a > *b) - (*a < *b);
}

static double median(double *values)
{
	qsort(values, ROUNDS, sizeof(*values), ascending);
	return values[ROUNDS / 2];
}

static bool range_misses_target(void)
{
	int (*inject)(const void *(*)(uint32_t)) = dlsym(RTLD_DEFAULT, "InitializeInjectionNvtx2");
	double ratios[ROUNDS];

	if (!inject || !inject(get_export))
		return false;
	for (int round = 0; round < ROUNDS; round++)
		ratios[round] = nanoseconds_for(range) / nanoseconds_for(push_and_pop);
	double ratio = median(ratios);
	printf("an NVTX range against a push and a pop: ratio %.2f%s\n", ratio,
	       ratio > RANGE_TARGET ? " MISSED" : "");
	return ratio > RANGE_TARGET;
}

int main(int argc, char **argv)
{
	const struct event_code faults = { PERF_TYPE_SOFTWARE,
					   EVENT_NO_KERNEL,
					   { PERF_COUNT_SW_PAGE_FAULTS } };
	struct perf_event_attr attr = event_attr(&faults);
	double needed[ROUNDS], taken[ROUNDS];

	event_count = argc > 1 ? strtol(argv[1], NULL, 10) % (MOST_EVENTS + 1) : 0;
	for (long i = 0; i < event_count; i++)
		events[i] = (int)syscall(SYS_perf_event_open, &attr, 0, -1, -1, 0);
	for (int round = 0; round < ROUNDS; round++) {
		needed[round] = nanoseconds_for(reads_alone);
		taken[round] = nanoseconds_for(push_and_pop);
	}
	double ratio = median(taken) / median(needed);
	printf("%ld events: a push and a pop take %.1f ns, their reads %.1f ns; ratio %.2f%s\n",
	       event_count, median(taken), median(needed), ratio, ratio > TARGET ? " MISSED" : "");
	return range_misses_target() || ratio > TARGET;
}
