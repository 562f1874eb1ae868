#include "config.h"

#include "tree/task_clock.h"

#include "base/clock.h"
#include "metric/metric.h"

#include <linux/perf_event.h>
#include <sys/syscall.h>
#include <unistd.h>

int task_clock_open(void)
{
	/* The clock runs in the kernel all the same, and an ordinary user may ask for no more. */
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

	return (int)syscall(SYS_perf_event_open, &attr, 0, -1, -1, PERF_FLAG_FD_CLOEXEC);
}

double task_clock_read(int fd)
{
	int64_t ns;
	return fd >= 0 && read(fd, &ns, sizeof(ns)) == sizeof(ns) ? to_seconds(ns) : UNMEASURED;
}
