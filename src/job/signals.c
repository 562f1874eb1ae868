#include "config.h"

#include "job/signals.h"

#include "base/clock.h"
#include "record/job_limits.h"

#include <errno.h>
#include <sys/signalfd.h>

/* How often to look for ended children where no signal tells of them. */
#define BRIEF_SLEEP (2 * MILLISECOND)

/* A job may outlive such a signal, as when HUP means to reload. */
#define STOP_REMEMBERED (60 * SECOND)

static int64_t wants_end_until;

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

int signals_stop_so_far(const struct signals *signals)
{
	return signals->asked_to_stop ? signals->asked_to_stop : signals_pending_stop();
}

bool signals_want_end(void)
{
	return clock_now() < wants_end_until || signals_pending_stop();
}

/* Where signals cannot be had, a SIGCHLD is made up now and then, so that the run still ends. */
static bool sleep_briefly(int64_t deadline, siginfo_t *info)
{
	struct timespec left = time_until(MIN(deadline, clock_now() + BRIEF_SLEEP));

	nanosleep(&left, NULL);
	*info = (siginfo_t){ .si_signo = SIGCHLD };
	return true;
}

bool signals_wait(struct signals *signals, struct pollfd *fds, size_t count, int64_t deadline,
		  siginfo_t *info)
{
	struct timespec left = time_until(deadline);
	const struct timespec *limit = deadline == NEVER ? NULL : &left;

	if (!signals->are_blocked)
		return sleep_briefly(deadline, info);
	fds[0] = (struct pollfd){ .fd = signals->fd, .events = POLLIN };
	/* The signalfd only wakes us. Without it, or without poll, sigtimedwait waits. */
	int ready = signals->fd < 0 ? -1 : ppoll(fds, count, limit, NULL);
	/* So that the caller learns that its descriptors are not watched. */
	if (ready < 0 && signals->fd >= 0) {
		close(signals->fd);
		signals->fd = -1;
		return false;
	}
	if (ready >= 0 && !fds[0].revents)
		return false;
	if (ready > 0) {
		left = (struct timespec){ 0 };
		limit = &left;
	}
	if (sigtimedwait(&signals->taken, info, limit) < 0)
		return errno != EAGAIN && errno != EINTR && sleep_briefly(deadline, info);
	if (is_ignored(info->si_signo))
		return false;
	signals->continues += info->si_signo == SIGCONT;
	signals->was_warned |= signal_may_be_schedulers(info->si_signo);
	signals->interrupted |= info->si_signo == SIGINT;
	if (signals_ask_to_stop(info->si_signo))
		wants_end_until = clock_now() + STOP_REMEMBERED;
	if (!signals->asked_to_stop && signals_ask_to_stop(info->si_signo))
		signals->asked_to_stop = info->si_signo;
	return true;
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
