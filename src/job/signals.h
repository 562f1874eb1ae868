/*
 * timem handles no signal as it comes. It blocks nearly everything, reads signals as messages, and
 * gives the command the mask and dispositions that timem itself was started with.
 */
#ifndef TIMEM_JOB_SIGNALS_H
#define TIMEM_JOB_SIGNALS_H

#include "base/util.h"

#include <poll.h>
#include <signal.h>

struct signals {
	sigset_t entry_mask;
	sigset_t taken;
	sigset_t early;     /* arrived before there was a command to receive them */
	bool are_blocked;   /* false only if the kernel refused */
	bool child_ignored; /* SIGCHLD was ignored at entry */
	bool interrupted;   /* a SIGINT has arrived */
	int asked_to_stop;  /* the first INT, TERM, HUP or QUIT to arrive, or 0 */
	bool was_warned;    /* one has arrived that may be a scheduler's warning */
	unsigned continues; /* the SIGCONTs so far */
	int fd;             /* a signalfd, or -1 if none could be had */
};

/* Call before anything is spawned. It stays in force for good, so that nothing cuts a report. */
void signals_take(struct signals *signals);

/* Undoes signals_take in a child that is about to exec. Safe after vfork. */
void signals_restore(const struct signals *signals);

/*
 * Waits for a signal, or for one of `fds` to be ready, or at most until the deadline. Returns true
 * for a signal. The first of `fds` is left for this function to fill in.
 */
bool signals_wait(struct signals *signals, struct pollfd *fds, size_t count, int64_t deadline,
		  siginfo_t *info);

/* True for the signals by which people and launchers end a job. */
bool signals_ask_to_stop(int number);

/* One of those that has arrived, and that nobody has waited for yet; or 0. */
int signals_pending_stop(void);

/* The first that has arrived, whether it is still pending or not; or 0. */
int signals_stop_so_far(const struct signals *signals);

/* True if one is pending, or has come in the last minute. */
bool signals_want_end(void);

/* Ends timem by this signal, if it can be; returns otherwise, as it does for pid 1. */
void signals_die_of(int number);

#endif
