/* The events that the kernel itself describes under /sys, by the names that perf gives them. */
#ifndef TIMEM_SOURCES_COUNTERS_SYSFS_H
#define TIMEM_SOURCES_COUNTERS_SYSFS_H

#include "sources/counters/event.h"

/* In both, `directory` is PMU_DIRECTORY, or a copy of it. */

/* PMU/TERM,.../MODIFIERS, as in msr/tsc/ or cpu/event=0x3c,umask=0/u. */
void sysfs_find_spelt_out(const char *directory, const char *name, struct event *event);

/* An event of some PMU, by its bare name. False, with `event` untouched, if none has it. */
bool sysfs_find_alias(const char *directory, const char *name, struct event *event);

/* GROUP:NAME. False, with `event` untouched, if that is surely no tracepoint. */
bool sysfs_find_tracepoint(const char *name, struct event *event);

#endif
