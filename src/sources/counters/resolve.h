/* From a name as typed to the events that the kernel can count. */
#ifndef TIMEM_SOURCES_COUNTERS_RESOLVE_H
#define TIMEM_SOURCES_COUNTERS_RESOLVE_H

#include "base/error.h"
#include "sources/counters/core_kinds.h"
#include "sources/counters/event.h"

/* Asks PAPI and libpfm4: through timem-probe, or directly in a program that links them. */
typedef void event_dictionary(void *context, const char *name, struct event *event);

struct resolver {
	const struct core_kinds *kinds;
	event_dictionary *look_up; /* called only for the names that need it */
	void *context;
};

/*
 * Returns -1, with a message that offers the nearest real name, if there is no such event.
 * Otherwise the event is EVENT_FOUND, or its note says why it cannot be counted here.
 */
int event_resolve(const struct resolver *resolver, const char *name, struct event *event,
		  struct error *err);

#endif
