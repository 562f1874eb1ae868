/* PAPI as the dictionary of presets; it counts nothing. This works in a build without it. */
#ifndef TIMEM_HWINFO_PRESETS_H
#define TIMEM_HWINFO_PRESETS_H

#include "sources/counters/event.h"

/* Returns why PAPI defines no preset here, or NULL. It may know their names all the same. */
const struct error *presets_start(void);

/* Takes a preset's name in any letter case, without modifiers. */
void presets_find(const char *name, struct event *event);

/* Visits every preset, defined for this CPU or not. The strings last for the call. */
typedef void preset_visitor(void *context, const char *name, const char *description);
void presets_each(preset_visitor *visit, void *context);

/* Spells one of PAPI's ways of deriving a preset as a formula. False if it is none that we know. */
bool presets_formula(const char *derived, const char *postfix, struct event *event);

#endif
