/* Why the kernel will not count something, in words that a user can act on. */
#ifndef TIMEM_SOURCES_COUNTERS_OPEN_ERROR_H
#define TIMEM_SOURCES_COUNTERS_OPEN_ERROR_H

#include "sources/counters/perf_counter.h"

/* Explains the `cause` of a counter that failed, and copies it to `err`. */
void open_error_explain(const struct perf_counter *counter, struct error *err);

/* Opens each term of an event as a run would, and closes it again. False if that fails. */
bool event_try_open(const struct event *event, struct counter_scope *scope, bool *user_only,
		    struct error *err);

#endif
