/* The counters of one job. Presets share events, and the PMU has few slots, so each opens once. */
#ifndef TIMEM_SOURCES_COUNTERS_COUNTER_SET_H
#define TIMEM_SOURCES_COUNTERS_COUNTER_SET_H

#include "job/excluded_pids.h"
#include "sources/counters/perf_counter.h"

/* Starts zeroed, but for the kinds of core in its scope. */
struct counter_set {
	struct counter_scope scope;
	struct counter_entry {
		struct perf_counter counter;
		size_t users;
		struct estimate estimate; /* set by counter_set_read, unless the counter failed */
	} * entries;
	size_t count;
	bool missed_threads; /* new threads kept starting during counter_set_attach */
};

/* Before opening. False if memory runs out. */
bool counter_set_add(struct counter_set *set, const struct event_code *code);
/* The entry of a code that was added. */
struct counter_entry *counter_set_find(const struct counter_set *set,
				       const struct event_code *code);

/* Opens each counter for whatever this process's children go on to execute. */
void counter_set_open(struct counter_set *set);
/* Opens each on every thread of a running process and of its descendants. */
void counter_set_attach(struct counter_set *set, pid_t root, const struct excluded_pids *excluded);
/* Undoes one counter_set_add, and frees the event's counter if that was the last. */
void counter_set_release(struct counter_set *set, const struct event_code *code);

/* Reads and closes every counter. Returns the longest time enabled, or -1 if none was read. */
int64_t counter_set_read(struct counter_set *set);
void counter_set_free(struct counter_set *set);

#endif
