#include "config.h"

#include "sources/counters/open_error.h"

#include "base/perf.h"
#include "sources/counters/event.h"

#include <errno.h>

/* The highest levels at which a user may count in each mode. */
#define PARANOID_FOR_KERNEL 1
#define PARANOID_FOR_USER 2

static void explain_denial(const struct perf_counter *counter, struct error *err)
{
	int level = perf_paranoid_level();
	int needed = counter->user_only ? PARANOID_FOR_USER : PARANOID_FOR_KERNEL;

	if (level > needed)
		error_set_reason(
			err, counter->user_only ? REASON_PARANOID_USER : REASON_PARANOID_KERNEL, 0,
			"not permitted: perf_event_paranoid is %d (needs %d or less, or "
			"CAP_PERFMON)",
			level, needed);
	else
		error_set_reason(err, REASON_PERF_DENIED, 0,
				 "not permitted: the process is privileged or another user's, or a "
				 "security policy forbids it");
}

void open_error_explain(const struct perf_counter *counter, struct error *err)
{
	bool kernel_forbidden = counter->user_only && !(counter->code.flags & EVENT_NO_KERNEL);

	switch (counter->cause) {
	case ENOENT:
	case ENODEV:
	case EOPNOTSUPP:
		error_set_reason(err, REASON_EVENT_NOT_OFFERED, 0,
				 "this CPU or virtual machine does not offer the event");
		break;
	case EACCES:
		explain_denial(counter, err);
		break;
	case EPERM:
	case ENOSYS:
		error_set_reason(
			err, REASON_PERF_BLOCKED, 0,
			"blocked by a container's seccomp policy, or a kernel without perf events");
		break;
	case EINVAL:
		error_set_reason(err, REASON_NOT_SUPPORTED, 0,
				 "cannot be counted this way: it is system-wide, or %s",
				 kernel_forbidden
					 ? "it needs kernel mode, which perf_event_paranoid forbids"
					 : "its code or a modifier is wrong for this CPU");
		break;
	case EMFILE:
	case ENFILE:
		error_set_reason(err, REASON_TOO_MANY_FILES, 0, "too many open files");
		break;
	case ESRCH:
		error_set_reason(err, REASON_ENDED_EARLY, 0, "the process is gone");
		break;
	case EBUSY:
		error_set_reason(err, REASON_PMU_BUSY, 0, "another program holds the PMU");
		break;
	default:
		error_set(err, counter->cause, "the kernel cannot count it");
	}
	err->cause = counter->cause;
}

bool event_try_open(const struct event *event, struct counter_scope *scope, bool *user_only,
		    struct error *err)
{
	*user_only = false;
	if (event->status != EVENT_FOUND) {
		error_set_reason(err, event->reason, 0, "%s", event->note);
		return false;
	}
	for (size_t i = 0; i < event->term_count; i++) {
		struct perf_counter counter = { .code = event->terms[i] };
		if (!perf_counter_open(&counter, scope)) {
			open_error_explain(&counter, err);
			return false;
		}
		*user_only |= counter.user_only;
		perf_counter_close(&counter);
	}
	return true;
}
