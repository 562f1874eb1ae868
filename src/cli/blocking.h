/*
 * Calls that can block for ever, on a pipe, a terminal or a lock. timem has its signals blocked, so
 * nothing could end it there. Between blocking_begin and blocking_end, a timer makes such calls
 * fail with EINTR now and then, and blocking_goes_on says whether to try again.
 */
#ifndef TIMEM_CLI_BLOCKING_H
#define TIMEM_CLI_BLOCKING_H

#include "base/util.h"

#include <signal.h>

struct blocking {
	int64_t began; /* or last made progress */
	bool has_timer;
	int timer; /* the kernel's id */
	struct sigaction old_action;
	sigset_t old_mask;
};

void blocking_begin(struct blocking *blocking);

/* False, with errno at EINTR, once it has taken a second and timem has been asked to stop. */
bool blocking_goes_on(const struct blocking *blocking);

/* Keeps errno. */
void blocking_end(struct blocking *blocking);

/* Set by a program that blocks signals. */
extern bool (*blocking_is_asked_to_stop)(void);

#endif
