/* Asking `timem-probe events` what names mean. */
#ifndef TIMEM_COUNTER_INQUIRY_H
#define TIMEM_COUNTER_INQUIRY_H

#include "counter/event.h"
#include "run/sidecar.h"

/* Starts zeroed, but for `outsiders`. */
struct inquiry {
	struct outsiders *outsiders;
	struct sidecar probe;
	enum {
		INQUIRY_UNSTARTED,
		INQUIRY_RUNNING,
		INQUIRY_FAILED
	} state;
	struct error failure;
};

/*
 * An event_dictionary, whose context is the inquiry. The first call starts the probe. Once that has
 * failed, every name is EVENT_UNCHECKED.
 */
void inquiry_look_up(void *context, const char *name, struct event *event);

void inquiry_end(struct inquiry *inquiry);

#endif
