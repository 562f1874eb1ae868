#include "config.h"

#include "programs/avail/attempt.h"

#include "base/generic_events.h"
#include "hwinfo/events.h"
#include "programs/avail/remedy.h"
#include "record/counter.h"
#include "sources/counters/event_lookup.h"

#include <errno.h>
#include <linux/perf_event.h>
#include <stdlib.h>

#define USER_ONLY_LEGEND                                                                   \
	"user-only: perf_event_paranoid forbids counting in kernel mode. To allow it, as " \
	"root: sysctl kernel.perf_event_paranoid=1"

static struct event_code code_of(const char *generic)
{
	struct event_code code = { 0 };

	generic_find(generic, &code);
	return code;
}

void attempts_begin(struct attempts *attempts, struct listing *listing)
{
	struct event cycles;
	bool user_only;

	*attempts = (struct attempts){ .listing = listing };
	core_kinds_read(&attempts->scope.kinds, PMU_DIRECTORY);
	attempts->resolver = (struct resolver){ &attempts->scope.kinds, events_look_up, NULL };
	event_found(&cycles, code_of("cycles"));
	attempts->has_pmu =
		event_try_open(&cycles, &attempts->scope, &user_only, &attempts->no_pmu);
}

bool attempt_probe_fails(struct error *err)
{
	struct excluded_pids excluded = { 0 };
	struct event_lookup lookup = { .excluded = &excluded };
	struct event event;

	event_lookup_find(&lookup, COUNTER_CYCLES, &event);
	bool fails = lookup.state == LOOKUP_FAILED;
	*err = lookup.failure;
	event_lookup_end(&lookup);
	free(excluded.list);
	return fails;
}

static void look_up_nothing(void *context, const char *name, struct event *event)
{
	const struct error *failure = context;

	(void)name;
	event_not_found(event, EVENT_UNCHECKED, failure->reason,
			"timem cannot look the name up: %s", failure->text);
}

void attempts_use_dictionaries(struct attempts *attempts)
{
	/* This program has the libraries, but timem reaches them only through the probe. */
	if (attempt_probe_fails(&attempts->probe_failure)) {
		attempts->resolver.look_up = look_up_nothing;
		attempts->resolver.context = &attempts->probe_failure;
	}
}

/* A better dictionary is no remedy by itself where the kernel counts nothing of the CPU's. */
static void add_unresolved(struct attempts *attempts, struct item *item, struct error why)
{
	const char *first = attempts->has_pmu ? NULL : remedy_for(&attempts->no_pmu, NULL);
	struct error reason, remedy;

	item_explain(item, &why, "use another event, or a raw code such as r00c0");
	if (first && !same(first, item->remedy)) {
		error_set(&reason, 0, "%s; and even cycles cannot be counted: %s", why.text,
			  attempts->no_pmu.text);
		error_set(&remedy, 0, "%s; then %s", first, item->remedy);
		item_lacks(item, reason.text, remedy.text);
	}
	listing_add_always(attempts->listing, item);
}

void attempts_add_unnamed(struct attempts *attempts, const char *name, const char *description,
			  const struct error *why)
{
	add_unresolved(attempts, &(struct item){ name, .description = description }, *why);
}

static bool counts_switches(const struct event *event)
{
	const struct event_code *code = &event->terms[0];

	return event->term_count == 1 && code->type == PERF_TYPE_SOFTWARE &&
	       code->config[0] == PERF_COUNT_SW_CONTEXT_SWITCHES;
}

static void explain_refusal(struct attempts *attempts, const struct event *event, struct error *why,
			    struct item *item)
{
	bool not_offered = why->reason == REASON_EVENT_NOT_OFFERED;

	if (why->cause == EACCES && counts_switches(event))
		item->note = "Taken from the resource usage of the ended processes.";
	else if (not_offered && event->terms[0].type == PERF_TYPE_SOFTWARE)
		item_lacks(item, "this kernel does not offer the event", "use a newer kernel");
	else if (not_offered && attempts->has_pmu)
		item_lacks(item, why->text, REMEDY_NATIVE_EVENT);
	else
		item_explain(item, why,
			     "use another event, or count it for the whole machine "
			     "with perf stat -a");
}

void attempts_add(struct attempts *attempts, const char *name, const char *alias,
		  const char *description)
{
	struct item item = { name, ITEM_AVAILABLE, .description = description };
	struct event event = { 0 };
	struct error why;
	bool user_only = false;

	/* Opening thousands of events takes time. */
	if (!listing_wants(attempts->listing, name, description, alias))
		return;
	bool resolved = event_resolve(&attempts->resolver, name, &event, &why) == 0;
	if (resolved && event.status == EVENT_FOUND) {
		bool opened = event_try_open(&event, &attempts->scope, &user_only, &why);
		user_only &= opened;
		if (!opened)
			explain_refusal(attempts, &event, &why, &item);
		else if (*event.note)
			item.note = event.note;
	} else if (*event.note) {
		error_set_reason(&why, event.reason, 0, "%s", event.note);
	}
	item_text(&item, "alias", alias, UNSHOWN);
	item_flag(&item, "user_only", user_only, SHOWN("user-only", ""));
	if (user_only && attempts->scope.kernel_is_forbidden)
		item.legend = USER_ONLY_LEGEND;
	if (resolved && event.status == EVENT_FOUND)
		listing_add_always(attempts->listing, &item);
	else
		add_unresolved(attempts, &item, why);
}
