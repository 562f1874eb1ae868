#include "config.h"

#include "sources/process/task_clock.h"

#include "base/clock.h"
#include "base/file.h"
#include "base/perf.h"
#include "base/scan.h"
#include "record/metric.h"

#include <unistd.h>

void task_clock_open(struct task_clock *clock)
{
	/* Any user may ask for user mode, and this clock includes system time all the same. */
	struct perf_event_attr attr = {
		.size = sizeof(attr),
		.type = PERF_TYPE_SOFTWARE,
		.config = PERF_COUNT_SW_TASK_CLOCK,
		.disabled = 1,
		.inherit = 1,
		.enable_on_exec = 1,
		.exclude_kernel = 1,
		.exclude_hv = 1,
	};

	clock->fd = perf_open(&attr, 0, PERF_ANY);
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
	if (clock->fd >= 0 && !clock->is_marked)
		clock->stolen_before_s = stolen_since_boot();
	clock->is_marked = true;
}

double task_clock_read(const struct task_clock *clock)
{
	int64_t ns;
	return clock->fd >= 0 && read(clock->fd, &ns, sizeof(ns)) == sizeof(ns) ? to_seconds(ns)
										: UNMEASURED;
}

double task_clock_stolen(const struct task_clock *clock)
{
	return clock->is_marked ? stolen_since_boot() - clock->stolen_before_s : UNMEASURED;
}
