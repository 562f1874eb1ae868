/* Raw system calls for the timer, since older C libraries have those functions in librt. */
#include "config.h"

#include "cli/blocking.h"

#include "base/clock.h"

#include <errno.h>
#include <sys/syscall.h>
#include <unistd.h>

#define TICK (250 * MILLISECOND)
#define PATIENCE SECOND
/* Nobody sends this to a job, so none is lost that should have been passed on. */
#define TICK_SIGNAL SIGTRAP

bool (*blocking_is_asked_to_stop)(void);

static void on_tick(int number UNUSED)
{
}

void blocking_begin(struct blocking *blocking)
{
	struct sigevent event = { .sigev_notify = SIGEV_SIGNAL, .sigev_signo = TICK_SIGNAL };
	const struct itimerspec ticks = { { 0, TICK }, { 0, TICK } };
	sigset_t only;

	blocking->began = clock_now();
	blocking->has_timer =
		blocking_is_asked_to_stop &&
		syscall(SYS_timer_create, CLOCK_MONOTONIC, &event, &blocking->timer) == 0;
	if (!blocking->has_timer)
		return;
	sigemptyset(&only);
	sigaddset(&only, TICK_SIGNAL);
	if (sigaction(TICK_SIGNAL, &(struct sigaction){ .sa_handler = on_tick },
		      &blocking->old_action) < 0 ||
	    sigprocmask(SIG_UNBLOCK, &only, &blocking->old_mask) < 0) {
		syscall(SYS_timer_delete, blocking->timer);
		blocking->has_timer = false;
		return;
	}
	syscall(SYS_timer_settime, blocking->timer, 0, &ticks, NULL);
}

bool blocking_goes_on(const struct blocking *blocking)
{
	if (!blocking_is_asked_to_stop || clock_now() - blocking->began < PATIENCE ||
	    !blocking_is_asked_to_stop())
		return true;
	errno = EINTR;
	return false;
}

void blocking_end(struct blocking *blocking)
{
	int saved_errno = errno;

	if (!blocking->has_timer)
		return;
	syscall(SYS_timer_delete, blocking->timer);
	sigprocmask(SIG_SETMASK, &blocking->old_mask, NULL);
	sigaction(TICK_SIGNAL, &blocking->old_action, NULL);
	errno = saved_errno;
}
