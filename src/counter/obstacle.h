/* Why the kernel will not count something, in words that a user can act on. */
#ifndef TIMEM_COUNTER_OBSTACLE_H
#define TIMEM_COUNTER_OBSTACLE_H

#include "counter/gauge.h"

struct obstacle {
	char reason[EVENT_REASON_SIZE];
	const char *remedy; /* or NULL */
};

/* Explains the `cause` of a gauge. */
void obstacle_explain(const struct gauge *gauge, struct obstacle *obstacle);

/*
 * Opens each term of a resolved event as a run would, and closes it again. Returns false, and the
 * obstacle, if the event cannot be counted here.
 */
bool obstacle_try(const struct event *event, struct gauge_scope *scope, bool *user_only,
		  struct obstacle *obstacle);

#endif
