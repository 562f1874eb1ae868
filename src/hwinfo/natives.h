/* libpfm4, the dictionary of each CPU's own events. All of this works in a build without it. */
#ifndef TIMEM_HWINFO_NATIVES_H
#define TIMEM_HWINFO_NATIVES_H

#include "base/nearest.h"
#include "sources/counters/event.h"

/* Returns why there is no dictionary, or NULL. Call it before PAPI, which starts libpfm4 too. */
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
