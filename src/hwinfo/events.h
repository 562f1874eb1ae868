/* PAPI and libpfm4 as one dictionary. */
#ifndef TIMEM_HWINFO_EVENTS_H
#define TIMEM_HWINFO_EVENTS_H

#include "sources/counters/event.h"

/* An event_dictionary for a program that links the libraries. It needs no context. */
void events_look_up(void *context, const char *name, struct event *event);

#endif
