/*
 * What a push and a pop cost, against the clock and counter reads that they cannot do without.
 * Run it under `timem --preload`, with as many events in -e as its argument says.
 */
#include "config.h"

#include "abi/event_attr.h"
#include "base/clock.h"
#include "libpreload/timem.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

#define ROUNDS 41
#define PAIRS 10000
#define MOST_EVENTS 8
#define TARGET 2.0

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
	return ratio > TARGET;
}
