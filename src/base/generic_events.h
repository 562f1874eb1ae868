/* The names that perf gives to the kernel's generic events. They need neither PAPI nor libpfm4. */
#ifndef TIMEM_BASE_GENERIC_EVENTS_H
#define TIMEM_BASE_GENERIC_EVENTS_H

#include "base/event_name.h"

/* Takes a hardware, software or cache event in any letter case, or a raw code such as r00c0. */
bool generic_find(const char *name, struct event_code *code);

/* The generic event to count for a preset that PAPI does not define here, or NULL. */
const char *generic_for_preset(const char *preset);

/* The other name of an event, as cpu-cycles is of cycles; or NULL. */
const char *generic_alias_of(const char *name);

enum generic_kind {
	GENERIC_HARDWARE,
	GENERIC_SOFTWARE,
	GENERIC_CACHE,
	GENERIC_ALIAS,  /* another name of the event before it */
	GENERIC_PRESET, /* one that generic_for_preset knows */
};

/* The strings last only for the call. */
typedef void generic_visitor(void *context, enum generic_kind kind, const char *name,
			     const char *description);
void generic_each(generic_visitor *visit, void *context);

/* True for task-clock and cpu-clock, which count nanoseconds. */
bool generic_is_clock(const struct event_code *code);

#endif
