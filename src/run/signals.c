#include "config.h"

#include "run/signals.h"

#include "base/clock.h"

#include <poll.h>
#include <sys/signalfd.h>
#include <unistd.h>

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

void signals_take(struct signals *signals)
{
	*signals = (struct signals){ .fd = -1 };
	sigemptyset(&signals->taken);
	sigemptyset(&signals->early);
	for (int number = 1; number <= SIGRTMAX; number++) {
		struct sigaction action;
		if (left_alone(number) || sigaction(number, NULL, &action) < 0)
			continue;
		bool ignored = action.sa_handler == SIG_IGN;
		if (ignored && number == SIGCHLD) {
			/* Otherwise the kernel reaps the command, and its status is lost. */
			signals->child_ignored = true;
			signal(SIGCHLD, SIG_DFL);
		} else if (ignored) {
			/* Blocking an ignored signal would make it arrive after all. */
			continue;
		}
		sigaddset(&signals->taken, number);
	}
	sigprocmask(SIG_BLOCK, &signals->taken, &signals->entry_mask);
	signals->fd = signalfd(-1, &signals->taken, SFD_CLOEXEC);
}

void signals_restore(const struct signals *signals)
{
	if (signals->child_ignored)
		signal(SIGCHLD, SIG_IGN);
	sigprocmask(SIG_SETMASK, &signals->entry_mask, NULL);
}

bool signals_ask_to_stop(int number)
{
	return number == SIGINT || number == SIGTERM || number == SIGHUP || number == SIGQUIT;
}

int signals_stop_request(const struct signals *signals)
{
	sigset_t pending;

	if (signals->asked_to_stop || sigpending(&pending) < 0)
		return signals->asked_to_stop;
	for (int number = 1; number <= SIGTERM; number++)
		if (signals_ask_to_stop(number) && sigismember(&pending, number) == 1)
			return number;
	return 0;
}

enum wakeup signals_wait(struct signals *signals, int descriptor, int64_t deadline, siginfo_t *info)
{
	struct pollfd watched[] = {
		{ .fd = signals->fd, .events = POLLIN },
		{ .fd = descriptor, .events = POLLIN },
	};
	struct timespec left = time_until(deadline);
	const struct timespec *limit = deadline == NEVER ? NULL : &left;

	/* The signalfd only wakes us. Without it, or without poll, sigtimedwait does the waiting.
	 */
	int ready = signals->fd < 0 ? -1 : ppoll(watched, COUNT_OF(watched), limit, NULL);
	if (ready == 0)
		return WAKEUP_DEADLINE;
	if (ready > 0 && !watched[0].revents)
		return WAKEUP_DESCRIPTOR;
	if (ready > 0) {
		left = (struct timespec){ 0 };
		limit = &left;
	}
	if (sigtimedwait(&signals->taken, info, limit) < 0)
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
