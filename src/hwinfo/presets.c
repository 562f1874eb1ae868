#include "config.h"

#include "hwinfo/events.h"

#include "base/buf.h"
#include "base/perf.h"
#include "sources/counters/formula.h"

#include <stdio.h>
#include <strings.h>

static void add_chain(struct buf *formula, size_t first, size_t end, char sign)
{
	buf_printf(formula, "N%zu|", first);
	for (size_t i = first + 1; i < end; i++)
		buf_printf(formula, "N%zu|%c|", i, sign);
}

bool presets_formula(const char *derived, const char *postfix, struct event *event)
{
	struct buf formula = { 0 };

	if (same(derived, "NOT_DERIVED") || same(derived, "DERIVED_CMPD")) {
		buf_puts(&formula, "N0|");
	} else if (same(derived, "DERIVED_ADD") || same(derived, "DERIVED_SUB")) {
		add_chain(&formula, 0, event->term_count, has_suffix(derived, "ADD") ? '+' : '-');
	} else if (same(derived, "DERIVED_PS") || same(derived, "DERIVED_ADD_PS")) {
		/* A rate per second. The first term is cycles. */
		add_chain(&formula, 1, has_suffix(derived, "ADD_PS") ? event->term_count : 2, '+');
		buf_puts(&formula, "#|*|N0|/|");
	} else if (same(derived, "DERIVED_POSTFIX")) {
		buf_puts(&formula, postfix);
	}
	bool valid = !formula.failed && formula_is_valid(buf_text(&formula), event->term_count);
	if (valid)
		snprintf(event->formula, sizeof(event->formula), "%s", formula.data);
	buf_free(&formula);
	return valid;
}

#ifdef HAVE_PAPI

#include <papi.h>

/* At this perf_event_paranoid PAPI disables its CPU component, even for root. */
#define PARANOID_DISABLES_PAPI 3

static bool start_library(void)
{
	/* These load vendors' libraries, which can block or abort, and have no presets. */
	static const char *const unwanted[] = { "cuda", "nvml", "rocm", "rocm_smi", "sysdetect" };
	static enum {
		UNTRIED,
		STARTED,
		FAILED
	} state;

	if (state == UNTRIED) {
		natives_start();
		for (size_t i = 0; i < COUNT_OF(unwanted); i++)
			PAPI_disable_component_by_name(unwanted[i]);
		state = PAPI_library_init(PAPI_VER_CURRENT) == PAPI_VER_CURRENT ? STARTED : FAILED;
	}
	return state == STARTED;
}

const struct error *presets_start(void)
{
	static struct error failure;

	if (!start_library()) {
		error_set_reason(
			&failure, REASON_PAPI_FAILED, 0,
			"PAPI does not start; is it the version that timem was built with?");
		return &failure;
	}
	/* PAPI starts even where it cannot count. The CPU's component is the first. */
	const PAPI_component_info_t *cpu = PAPI_get_component_info(0);
	if (cpu && !cpu->disabled)
		return NULL;
	bool forbidden = cpu && perf_paranoid_level() == PARANOID_DISABLES_PAPI;
	error_set_reason(&failure, forbidden ? REASON_PARANOID_USER : REASON_CPU_UNKNOWN, 0,
			 "PAPI has no presets here (%s)",
			 cpu ? cpu->disabled_reason : "it has no components");
	return &failure;
}

static bool get_preset(int index, PAPI_event_info_t *info)
{
	return PAPI_get_event_info((int)PAPI_PRESET_MASK | index, info) == PAPI_OK && *info->symbol;
}

void presets_each(preset_visitor *visit, void *context)
{
	PAPI_event_info_t info;

	for (int i = 0; start_library() && i < PAPI_MAX_PRESET_EVENTS; i++)
		if (get_preset(i, &info))
			visit(context, info.symbol, info.long_descr);
}

static void translate(const PAPI_event_info_t *info, struct event *event)
{
	const PAPI_hw_info_t *hardware = PAPI_get_hardware_info();
	struct event native;

	*event = (struct event){ .status = EVENT_FOUND, .term_count = info->count };
	if (hardware && hardware->cpu_max_mhz > 0)
		event->hertz = (uint64_t)hardware->cpu_max_mhz * 1000000;
	if (info->count > EVENT_TERMS_MOST ||
	    !presets_formula(info->derived, info->postfix, event)) {
		event_not_found(event, EVENT_ABSENT, REASON_NOT_SUPPORTED,
				"timem cannot follow PAPI's formula (%s %s)", info->derived,
				info->postfix);
		return;
	}
	for (size_t i = 0; i < event->term_count; i++) {
		natives_find(info->name[i], &native);
		if (native.status == EVENT_FOUND)
			event->terms[i] = native.terms[0];
		else
			event_not_found(event, EVENT_ABSENT, native.reason, "it needs %s: %s",
					info->name[i],
					*native.note ? native.note : "libpfm4 has no such event");
	}
}

void presets_find(const char *name, struct event *event)
{
	const struct error *failure = presets_start();
	PAPI_event_info_t info;

	if (!start_library()) {
		event_not_found(event, EVENT_UNCHECKED, failure->reason, "%s", failure->text);
		return;
	}
	/* Not PAPI_event_name_to_code: it is case-sensitive, and a miss starts all components. */
	for (int i = 0; i < PAPI_MAX_PRESET_EVENTS; i++) {
		if (!get_preset(i, &info) || strcasecmp(name, info.symbol) != 0)
			continue;
		if (info.count > 0)
			translate(&info, event);
		else if (failure)
			event_not_found(event, EVENT_ABSENT, failure->reason, "%s", failure->text);
		else
			event_not_found(event, EVENT_ABSENT, REASON_PRESET_UNDEFINED,
					"PAPI does not define it for this CPU");
		return;
	}
	event_not_found(event, EVENT_UNKNOWN, REASON_BAD_EVENT, "%s", "");
}

#else

static const struct error not_built = { REASON_WITHOUT_PAPI, 0, "timem was built without PAPI" };

const struct error *presets_start(void)
{
	return &not_built;
}

void presets_find(const char *name UNUSED, struct event *event)
{
	event_not_found(event, EVENT_UNCHECKED, not_built.reason, "%s", not_built.text);
}

void presets_each(preset_visitor *visit UNUSED, void *context UNUSED)
{
}

#endif
