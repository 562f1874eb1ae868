#include "config.h"

#include "sources/counters/open_error.h"

#include "base/file.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

#define PARANOID_FILE "/proc/sys/kernel/perf_event_paranoid"
/* The highest levels at which a user may count in each mode. */
#define PARANOID_FOR_KERNEL 1
#define PARANOID_FOR_USER 2

PRINTF_LIKE(3, 4)
static void state(struct open_error *open_error, const char *remedy, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	vsnprintf(open_error->reason, sizeof(open_error->reason), format, args);
	va_end(args);
	open_error->remedy = remedy;
}

static void explain_denial(const struct perf_counter *counter, struct open_error *open_error)
{
	long needed = counter->user_only ? PARANOID_FOR_USER : PARANOID_FOR_KERNEL;
	struct buf text = { 0 };
	long level = file_read_kernel(&text, PARANOID_FILE) == 0 ? strtol(text.data, NULL, 10) : 0;

	buf_free(&text);
	if (level > needed)
		state(open_error,
		      counter->user_only ? "as root: sysctl kernel.perf_event_paranoid=2"
					 : "as root: sysctl kernel.perf_event_paranoid=1",
		      "not permitted: perf_event_paranoid is %ld (needs %ld or less, or "
		      "CAP_PERFMON)",
		      level, needed);
	else
		state(open_error, "run timem as root, or with CAP_PERFMON and CAP_SYS_PTRACE",
		      "not permitted: the process is privileged or another user's, or a security "
		      "policy forbids it");
}

void open_error_explain(const struct perf_counter *counter, struct open_error *open_error)
{
	bool kernel_forbidden = counter->user_only && !(counter->code.flags & EVENT_NO_KERNEL);

	switch (counter->cause) {
	case ENOENT:
	case ENODEV:
	case EOPNOTSUPP:
		state(open_error, "in a virtual machine, have the hypervisor expose the PMU",
		      "this CPU or virtual machine does not offer the event");
		break;
	case EACCES:
		explain_denial(counter, open_error);
		break;
	case EPERM:
	case ENOSYS:
		state(open_error, "start the container with CAP_PERFMON, or allow perf_event_open",
		      "blocked by a container's seccomp policy, or a kernel without perf events");
		break;
	case EINVAL:
		state(open_error, NULL, "cannot be counted this way: it is system-wide, or %s",
		      kernel_forbidden ? "it needs kernel mode, which perf_event_paranoid forbids"
				       : "its code or a modifier is wrong for this CPU");
		break;
	case EMFILE:
	case ENFILE:
		state(open_error, "raise ulimit -n, or count fewer events", "too many open files");
		break;
	case ESRCH:
		state(open_error, NULL, "the process is gone");
		break;
	case EBUSY:
		state(open_error, "wait for the other profiler to end",
		      "another program holds the PMU");
		break;
	default:
		state(open_error, NULL, "the kernel cannot count it: %s", strerror(counter->cause));
	}
}

bool event_try_open(const struct event *event, struct counter_scope *scope, bool *user_only,
		    struct open_error *open_error)
{
	*user_only = false;
	if (event->status != EVENT_FOUND) {
		state(open_error, NULL, "%s", event->reason);
		return false;
	}
	for (size_t i = 0; i < event->term_count; i++) {
		struct perf_counter counter = { .code = event->terms[i] };
		if (!perf_counter_open(&counter, scope)) {
			open_error_explain(&counter, open_error);
			return false;
		}
		*user_only |= counter.user_only;
		perf_counter_close(&counter);
	}
	return true;
}
