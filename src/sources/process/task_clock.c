#include "config.h"

#include "sources/process/task_clock.h"

#include "base/clock.h"
#include "base/file.h"
#include "base/perf.h"
#include "base/scan.h"
#include "record/metric.h"

#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

#define MOST_THREADS 512

/* Thread 0 stands for what timem starts. False if the thread is there, and cannot be counted. */
static bool add_event(struct task_clock *clock, pid_t thread)
{
	/* Any user may ask for user mode, and this clock includes system time all the same. */
	struct perf_event_attr attr = {
		.size = sizeof(attr),
		.type = PERF_TYPE_SOFTWARE,
		.config = PERF_COUNT_SW_TASK_CLOCK,
		.disabled = thread == 0,
		.inherit = 1,
		.enable_on_exec = thread == 0,
		.exclude_kernel = 1,
		.exclude_hv = 1,
	};
	int event = perf_open(&attr, thread, PERF_ANY);

	if (event < 0)
		return errno == ESRCH;
	if (APPEND(clock->events, clock->count, event))
		return true;
	close(event);
	return false;
}

void task_clock_open(struct task_clock *clock)
{
	clock->is_tried = true;
	add_event(clock, 0);
}

void task_clock_attach(struct task_clock *clock, const struct pid_list *threads, double used_s)
{
	bool is_whole = clock->count > 0 && threads->count <= MOST_THREADS;

	task_clock_close(clock);
	clock->used_before_s = used_s;
	for (size_t i = 0; is_whole && i < threads->count; i++)
		is_whole = add_event(clock, threads->pids[i]);
	if (!is_whole)
		task_clock_close(clock);
}

void task_clock_close(struct task_clock *clock)
{
	while (clock->count > 0)
		close(clock->events[--clock->count]);
	free(clock->events);
	clock->events = NULL;
}

static double stolen_since_boot(void)
{
	enum {
		IRQ = 5,
		SOFT_IRQ,
		STEAL,
		FIELDS
	};
	struct buf text = { 0 };
	const char *cursor =
		file_read_kernel(&text, "/proc/stat") == 0 ? scan_line(text.data, "cpu ") : NULL;
	uint64_t ticks[FIELDS];
	int count = 0;

	while (cursor && count < FIELDS && scan_number(&cursor, &ticks[count]))
		count++;
	buf_free(&text);
	if (count < FIELDS)
		return UNMEASURED;
	return (double)(ticks[IRQ] + ticks[SOFT_IRQ] + ticks[STEAL]) / (double)sysconf(_SC_CLK_TCK);
}

void task_clock_mark(struct task_clock *clock)
{
	if (clock->count == 0 || clock->is_marked)
		return;
	clock->stolen_before_s = stolen_since_boot();
	clock->is_marked = true;
}

double task_clock_read(const struct task_clock *clock)
{
	double seconds = clock->count > 0 ? clock->used_before_s : UNMEASURED;
	int64_t ns;

	for (size_t i = 0; i < clock->count; i++)
		seconds += read(clock->events[i], &ns, sizeof(ns)) == sizeof(ns) ? to_seconds(ns)
										 : UNMEASURED;
	return seconds;
}

double task_clock_stolen(const struct task_clock *clock)
{
	return clock->is_marked ? stolen_since_boot() - clock->stolen_before_s : UNMEASURED;
}
