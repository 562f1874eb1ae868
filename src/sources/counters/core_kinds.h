/* The kinds of core of a hybrid CPU. Each has a PMU of its own, and an event counts on one. */
#ifndef TIMEM_SOURCES_COUNTERS_CORE_KINDS_H
#define TIMEM_SOURCES_COUNTERS_CORE_KINDS_H

#include "base/util.h"

#define PMU_DIRECTORY "/sys/bus/event_source/devices"
#define CORE_KINDS_MOST 8

struct core_kinds {
	size_t count;                    /* 0 unless there are several */
	uint32_t types[CORE_KINDS_MOST]; /* of their PMUs, in rising order */
};

/* `directory` is PMU_DIRECTORY, or a copy of it. */
void core_kinds_read(struct core_kinds *kinds, const char *directory);

#endif
