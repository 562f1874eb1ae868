#include "config.h"

#include "run/forward.h"

#include "job/proc_reader.h"

#include <errno.h>
#include <unistd.h>

/* The kernel signals a terminal's whole foreground group, but some things reach timem alone. */
static bool kernel_missed_command(const struct job *job, int number)
{
	bool left_group = getpgid(job->command) != getpgrp();

	switch (number) {
	case SIGHUP:
	case SIGCONT:
		/* A hangup goes to the session's leader, and to nobody else. */
		return left_group || getsid(0) == getpid();
	case SIGINT:
	case SIGQUIT:
	case SIGWINCH:
		return left_group;
	case SIGXCPU:
		return false;
	default:
		/* Such as an alarm that was set before timem's exec. */
		return true;
	}
}

/* A descendant's `kill 0` has reached the command already. */
static bool sent_from_inside(struct job *job, pid_t sender)
{
	if (sender == job->command)
		return true;
	pid_t branch = job_has_proc(job) ? proc_child_leading_to(getpid(), sender) : 0;
	return branch != 0 && !excluded_pids_has(&job->excluded, branch);
}

static bool should_forward(struct job *job, const siginfo_t *info)
{
	int number = info->si_signo;
	bool early = sigismember(&job->signals->early, number) == 1;

	sigdelset(&job->signals->early, number);
	if (info->si_code != SI_USER && info->si_code != SI_QUEUE && info->si_code != SI_TKILL)
		return early || kernel_missed_command(job, number);
	/* The SIGPIPE or SIGXFSZ of a write of timem's own. */
	if (info->si_pid == getpid() && (number == SIGPIPE || number == SIGXFSZ))
		return false;
	return sigismember(&job->plan->forward, number) == 1 &&
	       !sent_from_inside(job, info->si_pid);
}

bool forward_signal(struct job *job, const siginfo_t *info)
{
	/* Once the command has been reaped, its pid may be someone else's. */
	if (job->ended || !should_forward(job, info))
		return true;
	int result = info->si_code == SI_QUEUE
			     ? sigqueue(job->command, info->si_signo, info->si_value)
			     : kill(job->command, info->si_signo);
	return result == 0 || errno != EPERM;
}
