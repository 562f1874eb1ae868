/* Asking `timem-probe events` what names mean. */
#ifndef TIMEM_SOURCES_COUNTERS_EVENT_LOOKUP_H
#define TIMEM_SOURCES_COUNTERS_EVENT_LOOKUP_H

#include "job/side_process.h"
#include "sources/counters/event.h"

/* Starts zeroed, but for `excluded`. */
struct event_lookup {
	struct excluded_pids *excluded;
	struct side_process probe;
	enum {
		LOOKUP_UNSTARTED,
		LOOKUP_RUNNING,
		LOOKUP_FAILED
	} state;
	struct error failure;
};

/*
 * An event_dictionary, whose context is a struct event_lookup. The first call starts the probe.
 * Once that has failed, every name is EVENT_UNCHECKED.
 */
void event_lookup_find(void *context, const char *name, struct event *event);

void event_lookup_end(struct event_lookup *lookup);

#endif
