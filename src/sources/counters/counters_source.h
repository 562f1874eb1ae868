/* The state of counters_source, which the preload source reads to count threads and regions. */
#ifndef TIMEM_SOURCES_COUNTERS_COUNTERS_SOURCE_H
#define TIMEM_SOURCES_COUNTERS_COUNTERS_SOURCE_H

#include "sources/counters/counter_set.h"

struct counters_state {
	struct event *events; /* one for each of the record's counters */
	struct counter_set set;
	/* Of the processes that timem has reaped. */
	int64_t user_ns, cpu_ns;
	uint64_t switches;
};

#endif
