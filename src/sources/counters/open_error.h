/* Why the kernel will not count something, in words that a user can act on. */
#ifndef TIMEM_SOURCES_COUNTERS_OPEN_ERROR_H
#define TIMEM_SOURCES_COUNTERS_OPEN_ERROR_H

#include "sources/counters/perf_counter.h"

struct open_error {
	char reason[EVENT_REASON_SIZE];
	const char *remedy; /* or NULL */
};

/* Explains the `cause` of a gauge. */
void open_error_explain(const struct perf_counter *counter, struct open_error *open_error);

/*
 * Opens each term of a resolved event as a run would, and closes it again. Returns false, and the
 * obstacle, if the event cannot be counted here.
 */
bool event_try_open(const struct event *event, struct counter_scope *scope, bool *user_only,
		    struct open_error *open_error);

#endif
