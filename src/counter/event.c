#include "config.h"

#include "counter/event.h"

#include "counter/formula.h"

#include <stdarg.h>
#include <stdio.h>

#define PRIVILEGE_LEVELS (EVENT_NO_USER | EVENT_NO_KERNEL | EVENT_NO_HYPERVISOR)
#define MACHINES (EVENT_NO_HOST | EVENT_NO_GUEST)

void event_found(struct event *event, struct event_code code)
{
	*event = (struct event){
		.verdict = EVENT_FOUND, .term_count = 1, .terms = { code }, .formula = "N0|"
	};
}

void event_not_found(struct event *event, enum event_verdict verdict, const char *format, ...)
{
	/* An argument may be the event's own earlier reason. */
	struct event result = { .verdict = verdict };
	va_list args;

	va_start(args, format);
	vsnprintf(result.reason, sizeof(result.reason), format, args);
	va_end(args);
	*event = result;
}

#define IS_TERMINATED(text) (memchr(text, '\0', sizeof(text)) != NULL)

bool event_is_sound(const struct event *event)
{
	if (event->verdict >= EVENT_VERDICT_COUNT || !IS_TERMINATED(event->formula) ||
	    !IS_TERMINATED(event->reason) || !IS_TERMINATED(event->nearest))
		return false;
	if (event->verdict != EVENT_FOUND)
		return event->term_count == 0 &&
		       (event->verdict == EVENT_UNKNOWN || *event->reason);
	return event->term_count > 0 && event->term_count <= EVENT_TERMS_MOST &&
	       formula_is_valid(event->formula, event->term_count);
}

/* The exclusion that a letter lifts; 0 for one that changes nothing; -1 for no modifier. */
static int lifted_by(char letter)
{
	switch (letter) {
	case 'u':
	case 'U':
		return EVENT_NO_USER;
	case 'k':
	case 'K':
		return EVENT_NO_KERNEL;
	case 'h':
		return EVENT_NO_HYPERVISOR;
	case 'H':
		return EVENT_NO_HOST;
	case 'G':
		return EVENT_NO_GUEST;
	case 'p': /* the precision of samples */
	case 'P':
	case ':':
		return 0;
	default:
		return -1;
	}
}

bool event_parse_modifiers(const char *letters, size_t len, uint32_t *flags)
{
	uint32_t named = 0;

	for (size_t i = 0; i < len; i++) {
		int lifted = lifted_by(letters[i]);
		if (lifted < 0)
			return false;
		named |= (uint32_t)lifted;
	}
	/* To name some of a kind is to exclude the others. */
	*flags = (named & PRIVILEGE_LEVELS ? PRIVILEGE_LEVELS & ~named : 0) |
		 (named & MACHINES ? MACHINES & ~named : 0);
	return true;
}

struct event_name event_name_split(const char *name)
{
	struct event_name split = { .flags = 0 };
	size_t len = strlen(name), end = 0;

	while (end < len && !(name[end] == ':' && name[len - 1] != ':' &&
			      event_parse_modifiers(name + end, len - end, &split.flags)))
		end++;
	snprintf(split.base, sizeof(split.base), "%.*s", (int)end, name);
	return split;
}

void event_restrict(struct event *event, uint32_t flags)
{
	for (size_t i = 0; i < event->term_count; i++) {
		/* libpfm4 leaves guests out unless told otherwise. */
		if (flags & MACHINES)
			event->terms[i].flags &= ~(uint32_t)MACHINES;
		event->terms[i].flags |= flags;
	}
}
