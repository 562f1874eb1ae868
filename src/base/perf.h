/* perf_event_open(2), which no libc wraps. */
#ifndef TIMEM_BASE_PERF_H
#define TIMEM_BASE_PERF_H

#include "base/file.h"

#include <linux/perf_event.h>
#include <sys/syscall.h>
#include <unistd.h>

#define PERF_ANY (-1)

/* Either `thread`, where 0 is the caller, or `cpu` may be PERF_ANY. Closed on exec. */
static inline int perf_open(struct perf_event_attr *attr, pid_t thread, int cpu)
{
	return (int)syscall(SYS_perf_event_open, attr, thread, cpu, -1, PERF_FLAG_FD_CLOEXEC);
}

/* The value of kernel.perf_event_paranoid; 0 if it is negative or cannot be read. */
static inline int perf_paranoid_level(void)
{
	uint64_t level;

	return file_read_number(&level, "/proc/sys/kernel/perf_event_paranoid") == 0 ? (int)level
										     : 0;
}

#endif
