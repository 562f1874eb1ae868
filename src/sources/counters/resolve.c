#include "config.h"

#include "sources/counters/resolve.h"

#include "base/generic_events.h"
#include "base/nearest.h"
#include "record/metric.h"
#include "sources/counters/sysfs.h"

#include <stdio.h>
#include <strings.h>

static bool find_generic(const char *name, uint32_t flags, struct event *event)
{
	struct event_code code;

	if (!generic_find(name, &code))
		return false;
	code.flags = flags;
	event_found(event, code);
	return true;
}

/* perf lists these among its events, and measures them itself. */
static bool find_perf_timer(const char *name, struct event *event)
{
	static const struct {
		const char *name;
		enum metric metric;
	} timers[] = {
		{ "duration_time", METRIC_WALL },
		{ "user_time", METRIC_USER },
		{ "system_time", METRIC_SYS },
	};

	for (size_t i = 0; i < COUNT_OF(timers); i++) {
		if (strcasecmp(name, timers[i].name) == 0) {
			event_not_found(event, EVENT_ABSENT, REASON_BAD_EVENT,
					"timem gives it as the metric %s",
					metric_info[timers[i].metric].name);
			return true;
		}
	}
	return false;
}

static void find_common_preset(const struct resolver *resolver, const char *name,
			       const struct event_name *split, struct event *event)
{
	const char *generic = generic_for_preset(split->base);

	/* PAPI's codes would count on one kind of core only. */
	if (resolver->kinds->count == 0) {
		resolver->look_up(resolver->context, name, event);
		if (event->status == EVENT_FOUND)
			return;
	}
	find_generic(generic, split->flags, event);
	event->reason = REASON_GENERIC_EVENT;
	snprintf(event->note, sizeof(event->note), "counted as the kernel's generic event %s",
		 generic);
}

/* Tries /sys for a name that libpfm4 cannot count, since the kernel knows newer CPUs. */
static bool find_in_kernel(const char *name, struct event *event)
{
	struct nearest nearest = { .typed = name };
	struct event tracepoint;

	if (sysfs_find_alias(PMU_DIRECTORY, name, event))
		return true;
	if (!sysfs_find_tracepoint(name, &tracepoint))
		return false;
	/* If tracepoints are unreadable, prefer any other explanation of EVENT:MASK. */
	nearest_offer(&nearest, event->nearest);
	if (tracepoint.status != EVENT_FOUND &&
	    (event->status != EVENT_UNKNOWN || nearest_is_likely(&nearest)))
		return false;
	*event = tracepoint;
	return true;
}

static void find(const struct resolver *resolver, const char *name, const struct event_name *split,
		 struct event *event)
{
	if (strchr(name, '/')) {
		sysfs_find_spelt_out(PMU_DIRECTORY, name, event);
	} else if (generic_for_preset(split->base)) {
		find_common_preset(resolver, name, split, event);
	} else if (!find_generic(split->base, split->flags, event) &&
		   !find_perf_timer(split->base, event)) {
		resolver->look_up(resolver->context, name, event);
		if (event->status != EVENT_FOUND && event->status != EVENT_MALFORMED &&
		    find_in_kernel(split->base, event))
			event_restrict(event, split->flags);
	}
}

static void offer_generic(void *context, enum generic_kind kind UNUSED, const char *name,
			  const char *description UNUSED)
{
	nearest_offer(context, name);
}

/* A format's %{name} is taken for an event if it is no metric, so it may be a mistyped metric. */
static void offer_metrics(struct nearest *nearest)
{
	char unitless[EVENT_NAME_SIZE];

	for (int metric = 0; metric < METRIC_COUNT; metric++) {
		const char *name = metric_info[metric].name, *unit = strrchr(name, '_');
		nearest_offer(nearest, name);
		snprintf(unitless, sizeof(unitless), "%.*s", unit ? (int)(unit - name) : 0, name);
		if (metric_find(unitless) == metric)
			nearest_offer(nearest, unitless);
	}
}

int event_resolve(const struct resolver *resolver, const char *name, struct event *event,
		  struct error *err)
{
	struct event_name split = event_name_split(name);
	struct nearest nearest = { .typed = split.base };

	if (metric_find(name) >= 0)
		return error_set(err, 0, "'%s' is a metric, not an event: -f '%%{%s}' prints it",
				 name, name);
	find(resolver, name, &split, event);
	if (event->status == EVENT_FOUND || event->status == EVENT_ABSENT)
		return 0;
	if (event->status == EVENT_MALFORMED)
		return error_set(err, 0, "bad event '%s': %s%s%s", name, event->note,
				 *event->nearest ? "; the nearest is " : "", event->nearest);

	generic_each(offer_generic, &nearest);
	offer_metrics(&nearest);
	nearest_offer(&nearest, event->nearest);
	bool likely = nearest_is_likely(&nearest);
	if (event->status == EVENT_UNKNOWN && likely)
		return error_set(err, 0, "unknown event or metric '%s'; did you mean %s?", name,
				 nearest.name);
	if (event->status == EVENT_UNKNOWN)
		return error_set(err, 0, "unknown event or metric '%s'; the nearest is %s%s%s",
				 name, nearest.name, *event->note ? "; " : "", event->note);
	/* Real presets differ by one letter, so suggest nothing for one that was not looked up. */
	if (likely && strncasecmp(name, "PAPI_", 5) != 0)
		event_not_found(event, EVENT_UNCHECKED, event->reason, "%s; did you mean %s?",
				event->note, nearest.name);
	return 0;
}
