#include "config.h"

#include "job/signals.h"

#include "base/clock.h"

#include <errno.h>
#include <poll.h>
#include <sys/signalfd.h>

/* How often to look for ended children where no signal tells of them. */
#define NAP (2 * MILLISECOND)

static bool left_alone(int number)
{
	switch (number) {
	/* If timem did not stop with the command, the shell would never regain the terminal. */
	case SIGTSTP:
	case SIGTTIN:
	case SIGTTOU:
	case SIGSTOP:
	case SIGKILL:
	/* Faults of timem's own. */
	case SIGBUS:
	case SIGFPE:
	case SIGILL:
	case SIGSEGV:
	case SIGSYS:
	case SIGTRAP:
		return true;
	default:
		return false;
	}
}

/*
 * Blocking an ignored signal makes it arrive after all. Asking when one does saves fifty system
 * calls at the start.
 */
static bool is_ignored(int number)
{
	struct sigaction action;
	return number != SIGCHLD && sigaction(number, NULL, &action) == 0 &&
	       action.sa_handler == SIG_IGN;
}

void signals_take(struct signals *signals)
{
	*signals = (struct signals){ .fd = -1 };
	sigemptyset(&signals->taken);
	sigemptyset(&signals->early);
	for (int number = 1; number <= SIGRTMAX; number++)
		if (!left_alone(number))
			sigaddset(&signals->taken, number);
	/* If it stayed ignored the kernel would reap the command, and its status would be lost. */
	signals->child_ignored = signal(SIGCHLD, SIG_DFL) == SIG_IGN;
	signals->are_blocked = sigprocmask(SIG_BLOCK, &signals->taken, &signals->entry_mask) == 0;
	if (signals->are_blocked)
		signals->fd = signalfd(-1, &signals->taken, SFD_CLOEXEC);
}

void signals_restore(const struct signals *signals)
{
	if (signals->child_ignored)
		signal(SIGCHLD, SIG_IGN);
	if (signals->are_blocked)
		sigprocmask(SIG_SETMASK, &signals->entry_mask, NULL);
}

bool signals_ask_to_stop(int number)
{
	return number == SIGINT || number == SIGTERM || number == SIGHUP || number == SIGQUIT;
}

int signals_pending_stop(void)
{
	sigset_t pending;

	if (sigpending(&pending) < 0)
		return 0;
	for (int number = 1; number <= SIGTERM; number++)
		if (signals_ask_to_stop(number) && sigismember(&pending, number) == 1 &&
		    !is_ignored(number))
			return number;
	return 0;
}

/* Where signals cannot be had, a SIGCHLD is made up now and then, so that the run still ends. */
static enum wakeup nap(int64_t deadline, siginfo_t *info)
{
	struct timespec left = time_until(MIN(deadline, clock_now() + NAP));

	nanosleep(&left, NULL);
	*info = (siginfo_t){ .si_signo = SIGCHLD };
	return WAKEUP_SIGNAL;
}

enum wakeup signals_wait(struct signals *signals, int descriptor, int64_t deadline, siginfo_t *info)
{
	struct pollfd watched[] = {
		{ .fd = signals->fd, .events = POLLIN },
		{ .fd = descriptor, .events = POLLIN },
	};
	struct timespec left = time_until(deadline);
	const struct timespec *limit = deadline == NEVER ? NULL : &left;

	if (!signals->are_blocked)
		return nap(deadline, info);
	/* The signalfd only wakes us. Without it, or without poll, sigtimedwait waits. */
	int ready = signals->fd < 0 ? -1 : ppoll(watched, COUNT_OF(watched), limit, NULL);
	/* So that the caller learns that its descriptor is not watched. */
	if (ready < 0 && signals->fd >= 0) {
		close(signals->fd);
		signals->fd = -1;
		return WAKEUP_DEADLINE;
	}
	if (ready == 0)
		return WAKEUP_DEADLINE;
	if (ready > 0 && !watched[0].revents)
		return WAKEUP_DESCRIPTOR;
	if (ready > 0) {
		left = (struct timespec){ 0 };
		limit = &left;
	}
	if (sigtimedwait(&signals->taken, info, limit) < 0)
		return errno == EAGAIN || errno == EINTR ? WAKEUP_DEADLINE : nap(deadline, info);
	if (is_ignored(info->si_signo))
		return WAKEUP_DEADLINE;
	signals->interrupted |= info->si_signo == SIGINT;
	if (!signals->asked_to_stop && signals_ask_to_stop(info->si_signo))
		signals->asked_to_stop = info->si_signo;
	return WAKEUP_SIGNAL;
}

void signals_die_of(int number)
{
	sigset_t only;

	signal(number, SIG_DFL);
	sigemptyset(&only);
	sigaddset(&only, number);
	sigprocmask(SIG_UNBLOCK, &only, NULL);
	raise(number);
}
