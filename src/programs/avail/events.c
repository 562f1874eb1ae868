/*
 * The three sections of events: PAPI's presets, the kernel's generic events and libpfm4's native
 * ones. Each event is resolved and opened as timem would, since only that tells if it counts.
 */
#include "config.h"

#include "base/clock.h"
#include "base/generic_events.h"
#include "hwinfo/events.h"
#include "programs/avail/remedy.h"
#include "programs/avail/section.h"
#include "sources/counters/event_lookup.h"
#include "sources/counters/open_error.h"
#include "sources/counters/resolve.h"

#include <errno.h>
#include <linux/perf_event.h>
#include <stdio.h>
#include <stdlib.h>

#define USER_ONLY_LEGEND                                                                   \
	"user-only: perf_event_paranoid forbids counting in kernel mode. To allow it, as " \
	"root: sysctl kernel.perf_event_paranoid=1"

/* What the attempts to open one section's events share. */
struct attempts {
	struct listing *listing;
	struct counter_scope scope;
	struct resolver resolver;
	struct error probe_failure;
	bool has_pmu;
	struct error no_pmu;
	size_t presets; /* how many PAPI has named */
};

static void attempts_begin(struct attempts *attempts, struct listing *listing)
{
	struct event_code code = { 0 };
	struct event cycles;
	bool user_only;

	*attempts = (struct attempts){ .listing = listing };
	core_kinds_read(&attempts->scope.kinds, PMU_DIRECTORY);
	attempts->resolver = (struct resolver){ &attempts->scope.kinds, events_look_up, NULL };
	generic_find("cycles", &code);
	event_found(&cycles, code);
	attempts->has_pmu =
		event_try_open(&cycles, &attempts->scope, &user_only, &attempts->no_pmu);
}

bool probe_fails(struct error *err)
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

static void look_up_nothing(void *context, const char *name UNUSED, struct event *event)
{
	const struct error *failure = context;

	event_not_found(event, EVENT_UNCHECKED, failure->reason,
			"timem cannot look the name up: %s", failure->text);
}

/* Call before trying names that PAPI or libpfm4 must look up. */
static void attempts_use_dictionaries(struct attempts *attempts)
{
	/* This program has the libraries, but timem reaches them only through the probe. */
	if (probe_fails(&attempts->probe_failure)) {
		attempts->resolver.look_up = look_up_nothing;
		attempts->resolver.context = &attempts->probe_failure;
	}
}

/* If even cycles cannot be counted, mending the name is not enough, so both remedies are given. */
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

/* Lists the event if it is wanted. `alias` may be NULL. */
static void attempts_add(struct attempts *attempts, const char *name, const char *alias,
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

static void add_preset(void *context, const char *name, const char *description)
{
	struct attempts *attempts = context;

	attempts->presets++;
	attempts_add(attempts, name, NULL, description);
}

static void add_stand_in(void *attempts, enum generic_kind kind, const char *name,
			 const char *generic)
{
	struct error description;

	if (kind != GENERIC_PRESET)
		return;
	error_set(&description, 0, "The same as %s", generic);
	attempts_add(attempts, name, NULL, description.text);
}

static void gather_presets(struct listing *listing, const struct record *gpus UNUSED)
{
	static const struct error none = { REASON_CPU_UNKNOWN, 0, "PAPI has no presets here" };
	struct item others = { "PAPI_*", .description = "All other presets" };
	struct attempts attempts;

	attempts_begin(&attempts, listing);
	attempts_use_dictionaries(&attempts);
	const struct error *failure = presets_start();
	presets_each(add_preset, &attempts);
	if (attempts.presets > 0)
		return;
	generic_each(add_stand_in, &attempts);
	add_unresolved(&attempts, &others, failure ? *failure : none);
}

const struct section presets_section = {
	.key = "presets",
	.title = "PAPI presets, for timem -e",
	.is_long = true,
	.remedy = REMEDY_PAPI_FAILS,
	.gather = gather_presets,
};

static void add_event(void *attempts, enum generic_kind kind, const char *name,
		      const char *description)
{
	const char *alias = generic_alias_of(name);
	struct error with_alias;

	if (kind == GENERIC_ALIAS || kind == GENERIC_PRESET)
		return;
	if (alias)
		error_set(&with_alias, 0, "%s (also %s)", description, alias);
	attempts_add(attempts, name, alias, alias ? with_alias.text : description);
}

static void gather_generic(struct listing *listing, const struct record *gpus UNUSED)
{
	struct attempts attempts;

	attempts_begin(&attempts, listing);
	generic_each(add_event, &attempts);
}

const struct section events_section = {
	.key = "events",
	.title = "The kernel's generic events, for timem -e",
	.is_long = true,
	.gather = gather_generic,
};

static void add_native(void *attempts, const char *pmu, const char *name, const char *description)
{
	char qualified[EVENT_NAME_SIZE];

	/* Several PMUs may have an event of one name. */
	snprintf(qualified, sizeof(qualified), "%s::%s", pmu, name);
	attempts_add(attempts, qualified, NULL, description);
}

static void gather_natives(struct listing *listing, const struct record *gpus UNUSED)
{
	struct item all = { "cpu::*", .description = "The CPU's own events" };
	struct attempts attempts;

	attempts_begin(&attempts, listing);
	attempts_use_dictionaries(&attempts);
	const struct error *no_cpu = natives_why_no_cpu();
	natives_each(add_native, &attempts);
	if (no_cpu)
		add_unresolved(&attempts, &all, *no_cpu);
}

const struct section natives_section = {
	.key = "native",
	.title = "Native events, for timem -e",
	.is_long = true,
	/* The kernel takes tens of milliseconds to close each tracepoint. */
	.timeout = 300 * SECOND,
	.remedy = "add a word, so that fewer events are tried",
	.gather = gather_natives,
};
