/* Filling in and checking a struct event. */
#ifndef TIMEM_SOURCES_COUNTERS_EVENT_H
#define TIMEM_SOURCES_COUNTERS_EVENT_H

#include "abi/events.h"

/* Makes it a found event of one term. */
void event_found(struct event *event, struct event_code code);

/* Makes it an event without terms. */
void event_not_found(struct event *event, enum event_status status, enum reason reason,
		     const char *format, ...) PRINTF_LIKE(4, 5);
#define event_malformed(event, ...) \
	event_not_found(event, EVENT_MALFORMED, REASON_BAD_EVENT, __VA_ARGS__)

/* True if an event that came from another process is safe to use. */
bool event_is_sound(const struct event *event);

/* Adds the flags to each term. */
void event_restrict(struct event *event, uint32_t flags);

#endif
