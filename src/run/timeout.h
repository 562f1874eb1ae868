/* --timeout and --kill-after: ending the whole tree, and nothing outside it. */
#ifndef TIMEM_RUN_TIMEOUT_H
#define TIMEM_RUN_TIMEOUT_H

#include "job/job.h"

struct timeout {
	int64_t due;      /* when timeout_step has work to do */
	int64_t kill_at;  /* 0 until the time is up */
	bool holds_run;   /* the time is up, and some of the tree is still there */
	pid_t refused_by; /* a process that may not be signalled, being another user's by now; or 0
			   */
};

void timeout_init(struct timeout *timeout, const struct job *job);
/* Has KILL sent without waiting for --kill-after. */
void timeout_hurry(struct timeout *timeout);
void timeout_step(struct timeout *timeout, struct job *job, int64_t now);

#endif
