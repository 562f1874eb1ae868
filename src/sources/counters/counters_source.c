/* The kernel's event counters, for the whole tree and from outside it. */
#include "config.h"

#include "sources/sources.h"

#include "base/clock.h"
#include "base/generic_events.h"
#include "base/units.h"
#include "sources/counters/counters_source.h"
#include "sources/counters/event_lookup.h"
#include "sources/counters/formula.h"
#include "sources/counters/open_error.h"
#include "sources/counters/privilege.h"
#include "sources/counters/resolve.h"

#include <errno.h>
#include <linux/perf_event.h>
#include <stdio.h>
#include <stdlib.h>

/* The kernel's split of CPU time into user and system is good to a tick or so. */
#define TICK_SLACK (10 * MILLISECOND)

_Static_assert(COUNTER_NAME_SIZE <= EVENT_NAME_SIZE, "a name would be cut for the probe");

static const char *const default_names[] = { COUNTER_CYCLES, COUNTER_INSTRUCTIONS };

/* The text report speaks of a missing counter only if it was asked for. */
static void note_missing(struct job *job, const struct counter *counter, enum reason reason,
			 const char *text)
{
	record_add_note(job->record, job->plan->event_count > 0, counter->name, reason, "%s", text);
}

static bool make_counters(struct counters_state *state, struct job *job)
{
	const struct plan *plan = job->plan;
	struct record *record = job->record;
	size_t count = plan->event_count ? plan->event_count : COUNT_OF(default_names);

	state->events = calloc(count, sizeof(*state->events));
	record->counters = calloc(count, sizeof(*record->counters));
	if (!state->events || !record->counters)
		return false;
	record->counter_count = count;
	for (size_t i = 0; i < count; i++) {
		struct counter *counter = &record->counters[i];
		snprintf(counter->name, sizeof(counter->name), "%s",
			 plan->event_count ? plan->events[i] : default_names[i]);
		counter->value = UNMEASURED;
	}
	return true;
}

static void resolve_defaults(struct counters_state *state)
{
	struct event_code code;

	for (size_t i = 0; i < COUNT_OF(default_names); i++)
		if (generic_find(generic_for_preset(default_names[i]), &code))
			event_found(&state->events[i], code);
}

static int resolve_names(struct counters_state *state, struct job *job, struct error *err)
{
	struct event_lookup lookup = { .excluded = &job->excluded };
	struct resolver resolver = { &state->set.scope.kinds, event_lookup_find, &lookup };
	int result = 0;

	for (size_t i = 0; result == 0 && i < job->plan->event_count; i++)
		result = event_resolve(&resolver, job->plan->events[i], &state->events[i], err);
	event_lookup_end(&lookup);
	return result;
}

/* Counting context switches needs kernel mode, but wait4 reports them to any user. */
static bool is_known_from_usage(const struct job *job, const struct perf_counter *counter)
{
	return counter->cause == EACCES && !job->plan->attach &&
	       counter->code.type == PERF_TYPE_SOFTWARE &&
	       counter->code.config[0] == PERF_COUNT_SW_CONTEXT_SWITCHES &&
	       !(counter->code.flags & EVENT_NO_KERNEL);
}

/* If one of an event's terms has failed, marks the event absent and releases all its terms. */
static void check_terms(struct counters_state *state, const struct job *job, struct event *event)
{
	struct error err;

	for (size_t i = 0; i < event->term_count; i++) {
		const struct perf_counter *counter =
			&counter_set_find(&state->set, &event->terms[i])->counter;
		if (counter->cause == 0 || is_known_from_usage(job, counter))
			continue;
		open_error_explain(counter, &err);
		for (size_t term = 0; term < event->term_count; term++)
			counter_set_release(&state->set, &event->terms[term]);
		event_not_found(event, EVENT_ABSENT, err.reason, "%s", err.text);
	}
}

static void open_counters(struct counters_state *state, struct job *job)
{
	struct event *events = state->events, *end = events + job->record->counter_count;

	for (struct event *event = events; event < end; event++)
		for (size_t i = 0; i < event->term_count; i++)
			if (!counter_set_add(&state->set, &event->terms[i]))
				event_not_found(event, EVENT_ABSENT, REASON_OUT_OF_MEMORY,
						"out of memory");
	if (job->plan->attach)
		counter_set_attach(&state->set, job->command, &job->excluded);
	else
		counter_set_open(&state->set);
	for (struct event *event = events; event < end; event++) {
		check_terms(state, job, event);
		job->has_perf_events |= event->status == EVENT_FOUND;
	}
}

static void counters_close(void *context, struct job *job UNUSED)
{
	struct counters_state *state = context;

	counter_set_free(&state->set);
	free(state->events);
}

static enum source_opening counters_open(void *context, struct job *job, struct error *err)
{
	struct counters_state *state = context;

	if (!make_counters(state, job)) {
		record_warn(job->record, "counters", REASON_OUT_OF_MEMORY, "out of memory");
		counters_close(state, job);
		return SOURCE_IDLE;
	}
	core_kinds_read(&state->set.scope.kinds, PMU_DIRECTORY);
	if (job->plan->event_count == 0) {
		resolve_defaults(state);
	} else if (resolve_names(state, job, err) < 0) {
		counters_close(state, job);
		return SOURCE_REFUSES;
	}
	open_counters(state, job);

	return SOURCE_READY;
}

static int64_t to_ns(struct timeval time)
{
	return time.tv_sec * SECOND + time.tv_usec * MICROSECOND;
}

static void counters_after_reap(void *context, struct job *job UNUSED, pid_t pid UNUSED,
				const struct rusage *usage)
{
	struct counters_state *state = context;

	state->user_ns += to_ns(usage->ru_utime);
	state->cpu_ns += to_ns(usage->ru_utime) + to_ns(usage->ru_stime);
	state->switches += usage->ru_nvcsw + usage->ru_nivcsw;
}

/* What limits a count, over all its terms. */
struct caveats {
	bool from_usage, kernel_forbidden, clock, never_scheduled, some_cores, some_threads;
};

static struct caveats evaluate(const struct counters_state *state, const struct job *job,
			       const struct event *event, struct counter *counter)
{
	struct caveats caveats = { 0 };
	double terms[EVENT_TERMS_MOST];

	counter->coverage = 1;
	for (size_t i = 0; i < event->term_count; i++) {
		const struct counter_entry *entry = counter_set_find(&state->set, &event->terms[i]);
		const struct perf_counter *perf = &entry->counter;
		if (is_known_from_usage(job, perf)) {
			terms[i] = (double)state->switches;
			caveats.from_usage = true;
			continue;
		}
		terms[i] = entry->estimate.value;
		counter->coverage = MIN(counter->coverage, entry->estimate.coverage);
		counter->user_only |= perf->user_only;
		caveats.kernel_forbidden |=
			perf->user_only && !(perf->code.flags & EVENT_NO_KERNEL);
		caveats.clock |= generic_is_clock(&perf->code);
		caveats.never_scheduled |= !measured(terms[i]);
		caveats.some_cores |= perf->some_cores_only;
		caveats.some_threads |= perf->some_threads_only;
	}
	counter->value = formula_value(event->formula, terms, event->term_count, event->hertz);
	return caveats;
}

static void note_no_value(struct job *job, const struct counter *counter,
			  const struct caveats *caveats)
{
	if (!caveats->never_scheduled)
		note_missing(
			job, counter, REASON_FAILED,
			"its formula divides by zero, or needs a CPU frequency that is unknown");
	else if (caveats->some_cores)
		note_missing(
			job, counter, REASON_NOT_STARTED,
			"not counted: it never had a counter on the kind of core that offers it");
	else
		note_missing(job, counter, REASON_PMU_BUSY,
			     "not counted: other events held the PMU's counters for the whole run");
}

static void note_caveats(struct record *record, const struct counter *counter,
			 const struct caveats *caveats)
{
	const char *name = counter->name;

	if (caveats->from_usage)
		record_note(record, name, REASON_ESTIMATED,
			    "taken from the resource usage of the ended processes");
	if (caveats->kernel_forbidden)
		record_note(record, name, REASON_PARANOID_KERNEL,
			    "user mode only: perf_event_paranoid forbids more");
	if (caveats->clock && counter->user_only)
		record_note(record, name, REASON_REMARK,
			    "the kernel's clocks include system time all the same");
	if (caveats->some_cores)
		record_warn(record, name, REASON_LOWER_BOUND,
			    "counted on some kinds of core only, and not scaled");
	else if (counter_is_partial(counter))
		record_note(record, name, REASON_ESTIMATED,
			    "scaled up from the %.1f%% of the time that it counted",
			    100 * counter->coverage);
	if (caveats->some_threads)
		record_warn(record, name, REASON_PERF_DENIED,
			    "processes that are privileged or another user's are left out");
}

/*
 * At the exec of a privileged program the kernel detaches the counters. The only sign is that they
 * were enabled for little of the job's CPU time. A brief command looks the same, since counters
 * miss the start of the first exec and may miss the end of each exit, so its file is checked too.
 */
static bool explain_no_counts(const struct counters_state *state, const struct job *job,
			      int64_t enabled_ns, struct error *why)
{
	const char *privilege = NULL;

	if (job->plan->attach)
		return false;
	if (job->record->exit.exec_error)
		error_set_reason(why, REASON_NOT_STARTED, 0,
				 "not counted: the command did not start");
	else if (enabled_ns >= 0 && enabled_ns < state->cpu_ns / 4 &&
		 (privilege = privilege_of(job->plan->argv[0])))
		error_set_reason(why, REASON_PRIVILEGED, 0,
				 "not counted: the command %s, so the kernel detached the counters",
				 privilege);
	else if (enabled_ns == 0)
		error_set_reason(why, REASON_NOT_STARTED, 0,
				 "not counted: the kernel never started the counters");
	else
		return false;
	return true;
}

static void warn_of_gaps(const struct counters_state *state, struct record *record,
			 const char *name, int64_t enabled_ns)
{
	if (state->set.missed_threads)
		record_warn(record, name, REASON_LOWER_BOUND,
			    "threads that started as timem attached may be left out");
	if (enabled_ns >= 0 && enabled_ns + TICK_SLACK < state->user_ns / 2)
		record_warn(record, name, REASON_PRIVILEGED,
			    "only %s of %s of CPU time was counted: the kernel leaves out "
			    "set-user-ID and other privileged programs",
			    units_seconds(to_seconds(enabled_ns)).text,
			    units_seconds(to_seconds(state->cpu_ns)).text);
}

static void record_count(const struct counters_state *state, struct job *job,
			 const struct event *event, struct counter *counter, int64_t enabled_ns)
{
	struct caveats caveats = evaluate(state, job, event, counter);

	if (!measured(counter->value)) {
		note_no_value(job, counter, &caveats);
		return;
	}
	if (*event->note)
		record_note(job->record, counter->name, event->reason, "%s", event->note);
	note_caveats(job->record, counter, &caveats);
	if (!caveats.from_usage)
		warn_of_gaps(state, job->record, counter->name, enabled_ns);
}

static void counters_finish(void *context, struct job *job)
{
	struct counters_state *state = context;
	struct record *record = job->record;
	int64_t enabled_ns = counter_set_read(&state->set);
	struct error why;
	bool uncounted = explain_no_counts(state, job, enabled_ns, &why);

	for (size_t i = 0; i < record->counter_count; i++) {
		struct counter *counter = &record->counters[i];
		struct event *event = &state->events[i];
		check_terms(state, job, event);
		if (event->status != EVENT_FOUND)
			note_missing(job, counter, event->reason, event->note);
		else if (uncounted)
			note_missing(job, counter, why.reason, why.text);
		else
			record_count(state, job, event, counter, enabled_ns);
	}
}

const struct source counters_source = {
	.name = "counters",
	.serves = NEED_COUNTERS,
	.state_size = sizeof(struct counters_state),
	.open = counters_open,
	.after_reap = counters_after_reap,
	.finish = counters_finish,
	.close = counters_close,
};
