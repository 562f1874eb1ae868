/*
 * PAPI and libpfm4 as dictionaries: they translate the names of events, and count nothing.
 * presets_* use PAPI, and natives_* libpfm4. All of this works in a build without them.
 */
#ifndef TIMEM_HWINFO_EVENTS_H
#define TIMEM_HWINFO_EVENTS_H

#include "base/nearest.h"
#include "sources/counters/event.h"

/* An event_dictionary for a program that links the libraries. It needs no context. */
void events_look_up(void *context, const char *name, struct event *event);

/* Returns why PAPI defines no preset here, or NULL. It may know their names all the same. */
const struct error *presets_start(void);

/* Takes a preset's name in any letter case, without modifiers. */
void presets_find(const char *name, struct event *event);

/* Visits every preset, defined for this CPU or not. The strings last for the call. */
typedef void preset_visitor(void *context, const char *name, const char *description);
void presets_each(preset_visitor *visit, void *context);

/* Spells one of PAPI's ways of deriving a preset as a formula. False if it is none that we know. */
bool presets_formula(const char *derived, const char *postfix, struct event *event);

/* Returns why libpfm4 is unusable, or NULL. Call it before PAPI, which starts libpfm4 too. */
const struct error *natives_start(void);

/* Returns why the CPU's own events cannot be named, or NULL if libpfm4 has a table of them. */
const struct error *natives_why_no_cpu(void);

/* Takes [PMU::]EVENT[:MASK...][:MODIFIER...], in any letter case. */
void natives_find(const char *name, struct event *event);

/* Offers this machine's events, and then those of other CPUs. */
void natives_offer(struct nearest *nearest);

/* Visits this machine's events as EVENT, or as each EVENT:MASK. The strings last for the call. */
typedef void native_visitor(void *context, const char *pmu, const char *name,
			    const char *description);
void natives_each(native_visitor *visit, void *context);

#endif
