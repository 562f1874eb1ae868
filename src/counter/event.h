/* Filling in what a name means. */
#ifndef TIMEM_COUNTER_EVENT_H
#define TIMEM_COUNTER_EVENT_H

#include "base/util.h"
#include "wire/events.h"

/* Makes it a found event of one term. */
void event_found(struct event *event, struct event_code code);

/* Makes it an event without terms. */
void event_not_found(struct event *event, enum event_verdict verdict, const char *format, ...)
	PRINTF_LIKE(3, 4);

/* True if an event that came from another process is safe to use. */
bool event_is_sound(const struct event *event);

/* A name without the modifiers that perf and libpfm4 put after colons, as in cycles:u. */
struct event_name {
	char base[EVENT_NAME_SIZE];
	uint32_t flags; /* enum event_flag */
};

struct event_name event_name_split(const char *name);

/* Reads `len` modifier letters as one set. False if some are no modifiers. */
bool event_parse_modifiers(const char *letters, size_t len, uint32_t *flags);

/* Adds the flags to each term. */
void event_restrict(struct event *event, uint32_t flags);

#endif
