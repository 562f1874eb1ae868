#include "config.h"

#include "sources/process/idle_time.h"

/* Of suspected time, this much is left after each observation that finds the job busy. */
#define SUSPECTED_DECAY 0.6
#define SUSPECT_SHARE 0.1
/* The kernel counts a wait for a core at its end, so a later interval may make up for this much. */
#define MOST_CREDIT_S 0.2
/* An interval this long can hide a whole wait that timem promises to find. */
#define LONG_INTERVAL_S 0.4

static double idle_part(const struct idle_time *idle, const struct interval *interval, bool is_idle)
{
	double before = (double)MAX(idle->runnable, 1), after = (double)interval->at_end.runnable;
	double together = is_idle                                    ? before
			  : idle->is_idle || idle->observations == 0 ? after
								     : (before + after) / 2;
	double busy = MAX(interval->runnable / MAX(together, 1), interval->least_busy);

	return interval->span - busy;
}

void idle_time_add(struct idle_time *idle, const struct interval *interval)
{
	const struct job_state *end = &interval->at_end;
	bool has_run = interval->runnable > 0;
	/* Threads are read one after another, and a wake-up can slip through between two. */
	bool is_idle = end->runnable == 0 && (end->cause != WAIT_CAUSES || !has_run);
	enum wait_cause cause = end->cause == WAIT_CAUSES ? WAIT_OTHER : end->cause;
	double balance = idle_part(idle, interval, is_idle), part = MAX(balance, 0);
	double *seconds = idle->waits.seconds;
	double stopped = MIN(part, interval->stopped);

	seconds[WAIT_STOPPED] += stopped;
	part -= stopped;
	if (idle->is_idle && is_idle) {
		bool is_sure = cause == idle->cause || interval->span - stopped < LONG_INTERVAL_S;
		seconds[is_sure ? idle->cause : WAIT_OTHER] += part / 2;
		seconds[is_sure ? cause : WAIT_OTHER] += part / 2;
	} else if (is_idle) {
		seconds[cause] += part + MAX(idle->unexplained, 0) + idle->suspected;
		idle->unexplained = idle->suspected = 0;
	} else if (idle->is_idle || (idle->were_idle && idle->cause != WAIT_STOPPED)) {
		seconds[idle->cause] += part;
	} else if (interval->has_unseen || MAX(end->runnable, idle->runnable) > 1) {
		/* Among many that come and go, their sum says more than their number. */
		if (interval->has_unseen)
			part = MAX(interval->span - interval->runnable - stopped, 0);
		idle->suspected = idle->suspected * SUSPECTED_DECAY + part;
	} else {
		idle->unexplained = MAX(idle->unexplained + balance - stopped, -MOST_CREDIT_S);
	}
	idle->is_suspect = part > SUSPECT_SHARE * interval->span;
	idle->is_idle = is_idle;
	idle->were_idle = (uint8_t)(idle->were_idle << 1 | is_idle);
	idle->cause = is_idle ? cause : idle->cause;
	idle->runnable = end->runnable > 0 ? end->runnable : idle->runnable;
	idle->observations++;
}

void idle_time_end(struct idle_time *idle, struct interval interval)
{
	interval.at_end = (struct job_state){ .runnable = 1 };
	idle_time_add(idle, &interval);
	idle->waits.seconds[WAIT_OTHER] += MAX(idle->unexplained, 0);
}
