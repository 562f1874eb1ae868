#include "config.h"

#include "sources/counters/event.h"

#include "sources/counters/formula.h"

#include <stdarg.h>
#include <stdio.h>

void event_found(struct event *event, struct event_code code)
{
	*event = (struct event){
		.status = EVENT_FOUND, .term_count = 1, .terms = { code }, .formula = "N0|"
	};
}

void event_not_found(struct event *event, enum event_status status, enum reason reason,
		     const char *format, ...)
{
	/* An argument may be the event's own earlier note. */
	struct event result = { .status = status, .reason = reason };
	va_list args;

	va_start(args, format);
	vsnprintf(result.note, sizeof(result.note), format, args);
	va_end(args);
	*event = result;
}

#define IS_TERMINATED(text) (memchr(text, '\0', sizeof(text)) != NULL)

bool event_is_sound(const struct event *event)
{
	if (event->status >= EVENT_STATUSES || !IS_TERMINATED(event->formula) ||
	    !IS_TERMINATED(event->note) || !IS_TERMINATED(event->nearest))
		return false;
	if (*event->note && reason_checked(event->reason) != event->reason)
		return false;
	if (event->status != EVENT_FOUND)
		return event->term_count == 0 && (event->status == EVENT_UNKNOWN || *event->note);
	return event->term_count > 0 && event->term_count <= EVENT_TERMS_MOST &&
	       formula_is_valid(event->formula, event->term_count);
}

void event_restrict(struct event *event, uint32_t flags)
{
	for (size_t i = 0; i < event->term_count; i++) {
		/* libpfm4 leaves guests out unless told otherwise. */
		if (flags & EVENT_MACHINES)
			event->terms[i].flags &= ~(uint32_t)EVENT_MACHINES;
		event->terms[i].flags |= flags;
	}
}
