#include "config.h"

#include "sources/counters/perf_counter.h"

#include "abi/event_attr.h"
#include "base/generic_events.h"
#include "base/perf.h"
#include "record/metric.h"

#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

/*
 * Thread 0 is timem. Its own event stays disabled for ever; each child inherits a copy that starts
 * at its exec. So the command needs no pause between fork and exec, which vfork could not give.
 */
static int open_event(const struct event_code *code, pid_t thread)
{
	struct perf_event_attr attr = event_attr(code);

	attr.inherit = 1;
	attr.disabled = attr.enable_on_exec = thread == 0;
	return perf_open(&attr, thread, PERF_ANY);
}

static bool is_denial(int cause)
{
	return cause == EACCES || cause == EPERM;
}

static bool is_unsupported(int cause)
{
	return cause == ENOENT || cause == EINVAL || cause == ENODEV || cause == EOPNOTSUPP;
}

/* This and the other functions that open return 0 or an errno value. */
static int add_fd(struct perf_counter *counter, const struct counter_scope *scope,
		  const struct event_code *code, unsigned kind, pid_t thread)
{
	int fd = open_event(code, thread);

	if (fd < 0)
		return errno;
	bool too_many = scope->descriptor_limit > 0 && fd >= scope->descriptor_limit;
	if (!too_many && APPEND(counter->fds, counter->fd_count,
				(struct counter_fd){ .fd = fd, .kind = kind, .code = *code }))
		return 0;
	close(fd);
	return too_many ? EMFILE : ENOMEM;
}

static int open_on_threads(struct perf_counter *counter, const struct counter_scope *scope,
			   const struct event_code *code, unsigned kind)
{
	size_t before = counter->fd_count;
	int denial = 0;

	if (scope->threads.count == 0)
		return add_fd(counter, scope, code, kind, 0);
	for (size_t i = 0; i < scope->threads.count; i++) {
		int cause = add_fd(counter, scope, code, kind, scope->threads.pids[i]);
		if (is_denial(cause))
			denial = cause;
		else if (cause != 0 && cause != ESRCH)
			return cause;
	}
	if (counter->fd_count == before)
		return denial ? denial : ESRCH;
	counter->some_threads_only |= denial != 0;
	return 0;
}

static bool is_generic(const struct event_code *code)
{
	return code->type == PERF_TYPE_HARDWARE || code->type == PERF_TYPE_HW_CACHE;
}

static bool is_bound_to_a_kind(const struct event_code *code, const struct core_kinds *kinds)
{
	for (size_t kind = 0; kind < kinds->count; kind++)
		if (code->type == kinds->types[kind] || code->type == PERF_TYPE_RAW ||
		    is_generic(code))
			return true;
	return false;
}

static int open_on_cores(struct perf_counter *counter, const struct counter_scope *scope,
			 const struct event_code *code)
{
	const struct core_kinds *kinds = &scope->kinds;
	bool portable = is_generic(code) && code->config[0] >> 32 == 0;

	counter->some_cores_only = counter->some_threads_only = false;
	for (unsigned kind = 0; portable && kind < kinds->count; kind++) {
		struct event_code of_kind = *code;
		of_kind.config[0] |= (uint64_t)kinds->types[kind] << 32;
		int cause = open_on_threads(counter, scope, &of_kind, kind);
		if (cause != 0 && !is_unsupported(cause))
			return cause;
		counter->some_cores_only |= cause != 0;
	}
	if (counter->fd_count > 0)
		return 0;
	/* Not hybrid, not generic, or the kernel cannot be told the kind and chooses one. */
	counter->some_cores_only = is_bound_to_a_kind(code, kinds);
	return open_on_threads(counter, scope, code, 0);
}

/* True if it happens only in the kernel, so that a count in user mode would be a false 0. */
static bool needs_kernel(const struct event_code *code)
{
	static const char *const names[] = { "context-switches", "cpu-migrations",
					     "cgroup-switches" };
	struct event_code other;

	if (code->flags & EVENT_NO_KERNEL)
		return false;
	for (size_t i = 0; code->type == PERF_TYPE_SOFTWARE && i < COUNT_OF(names); i++)
		if (generic_find(names[i], &other) && other.config[0] == code->config[0])
			return true;
	return code->type == PERF_TYPE_TRACEPOINT || code->flags & EVENT_NO_USER;
}

static bool try_mode(struct perf_counter *counter, const struct counter_scope *scope,
		     uint32_t exclusions)
{
	struct event_code code = counter->code;

	code.flags |= exclusions;
	counter->user_only = code.flags & EVENT_NO_KERNEL && !(code.flags & EVENT_NO_USER);
	counter->cause = open_on_cores(counter, scope, &code);
	if (counter->cause != 0)
		perf_counter_close(counter);
	return counter->cause == 0;
}

bool perf_counter_open(struct perf_counter *counter, struct counter_scope *scope)
{
	if (counter->code.flags & EVENT_NO_KERNEL || needs_kernel(&counter->code))
		return try_mode(counter, scope, 0);
	if (!scope->kernel_is_forbidden &&
	    (try_mode(counter, scope, 0) || !is_denial(counter->cause)))
		return counter->cause == 0;
	bool opened = try_mode(counter, scope, EVENT_NO_KERNEL | EVENT_NO_HYPERVISOR);
	scope->kernel_is_forbidden |= opened;
	return opened;
}

struct estimate perf_counter_estimate(const struct reading *kinds, size_t count, bool scaled)
{
	struct reading sum = { 0 };

	/*
	 * Each kind's event is enabled all along, so time on another kind of core looks like time
	 * lost to multiplexing. Only the time in which no kind counted is scaled for.
	 */
	for (size_t i = 0; i < count; i++) {
		sum.value += kinds[i].value;
		sum.running_ns += kinds[i].running_ns;
		sum.enabled_ns = MAX(sum.enabled_ns, kinds[i].enabled_ns);
	}
	struct estimate estimate = { (double)sum.value, 1, sum.enabled_ns };
	if (sum.running_ns >= sum.enabled_ns)
		return estimate;
	estimate.coverage = (double)sum.running_ns / (double)sum.enabled_ns;
	if (sum.running_ns == 0)
		estimate.value = UNMEASURED;
	else if (scaled)
		estimate.value /= estimate.coverage;
	return estimate;
}

bool perf_counter_read(struct perf_counter *counter, struct estimate *estimate)
{
	struct reading kinds[CORE_KINDS_MOST] = { { 0 } }, reading;

	for (size_t i = 0; i < counter->fd_count; i++) {
		ssize_t len = read(counter->fds[i].fd, &reading, sizeof(reading));
		if (len != (ssize_t)sizeof(reading)) {
			counter->cause = len < 0 ? errno : ENODATA;
			return false;
		}
		struct reading *sum = &kinds[counter->fds[i].kind];
		sum->value += reading.value;
		sum->enabled_ns += reading.enabled_ns;
		sum->running_ns += reading.running_ns;
	}
	*estimate = perf_counter_estimate(kinds, COUNT_OF(kinds), !counter->some_cores_only);
	return true;
}

void perf_counter_close(struct perf_counter *counter)
{
	while (counter->fd_count > 0)
		close(counter->fds[--counter->fd_count].fd);
	free(counter->fds);
	counter->fds = NULL;
}
