#include "config.h"

#include "counter/obstacle.h"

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
static void state(struct obstacle *obstacle, const char *remedy, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	vsnprintf(obstacle->reason, sizeof(obstacle->reason), format, args);
	va_end(args);
	obstacle->remedy = remedy;
}

static void explain_denial(const struct gauge *gauge, struct obstacle *obstacle)
{
	long needed = gauge->user_only ? PARANOID_FOR_USER : PARANOID_FOR_KERNEL;
	struct buf text = { 0 };
	long level = file_read_kernel(&text, PARANOID_FILE) == 0 ? strtol(text.data, NULL, 10) : 0;

	buf_free(&text);
	if (level > needed)
		state(obstacle,
		      gauge->user_only ? "as root: sysctl kernel.perf_event_paranoid=2"
				       : "as root: sysctl kernel.perf_event_paranoid=1",
		      "not permitted: perf_event_paranoid is %ld (needs %ld or less, or "
		      "CAP_PERFMON)",
		      level, needed);
	else
		state(obstacle, "run timem as root, or with CAP_PERFMON and CAP_SYS_PTRACE",
		      "not permitted: the process is privileged or another user's, or a security "
		      "policy forbids it");
}

void obstacle_explain(const struct gauge *gauge, struct obstacle *obstacle)
{
	bool confined = gauge->user_only && !(gauge->code.flags & EVENT_NO_KERNEL);

	switch (gauge->cause) {
	case ENOENT:
	case ENODEV:
	case EOPNOTSUPP:
		state(obstacle, "in a virtual machine, have the hypervisor expose the PMU",
		      "this CPU or virtual machine does not offer the event");
		break;
	case EACCES:
		explain_denial(gauge, obstacle);
		break;
	case EPERM:
	case ENOSYS:
		state(obstacle, "start the container with CAP_PERFMON, or allow perf_event_open",
		      "blocked by a container's seccomp policy, or a kernel without perf events");
		break;
	case EINVAL:
		state(obstacle, NULL, "cannot be counted this way: it is system-wide, or %s",
		      confined ? "it needs kernel mode, which perf_event_paranoid forbids"
			       : "its code or a modifier is wrong for this CPU");
		break;
	case EMFILE:
	case ENFILE:
		state(obstacle, "raise ulimit -n, or count fewer events", "too many open files");
		break;
	case ESRCH:
		state(obstacle, NULL, "the process is gone");
		break;
	case EBUSY:
		state(obstacle, "wait for the other profiler to end",
		      "another program holds the PMU");
		break;
	default:
		state(obstacle, NULL, "the kernel cannot count it: %s", strerror(gauge->cause));
	}
}

bool obstacle_try(const struct event *event, struct gauge_scope *scope, bool *user_only,
		  struct obstacle *obstacle)
{
	*user_only = false;
	if (event->verdict != EVENT_FOUND) {
		state(obstacle, NULL, "%s", event->reason);
		return false;
	}
	for (size_t i = 0; i < event->term_count; i++) {
		struct gauge gauge = { .code = event->terms[i] };
		if (!gauge_open(&gauge, scope)) {
			obstacle_explain(&gauge, obstacle);
			return false;
		}
		*user_only |= gauge.user_only;
		gauge_close(&gauge);
	}
	return true;
}
