#include "config.h"

#include "run/job.h"

#include "base/clock.h"
#include "source/sources.h"

#include <sys/wait.h>

/*
 * __WALL also finds children made by clone without SIGCHLD. waitid has taken it since Linux 4.7;
 * before that, such a child is found once it is an orphan, which makes it an ordinary one.
 */
static int peek(idtype_t type, pid_t pid, siginfo_t *info)
{
	int flags = WEXITED | WNOHANG | WNOWAIT;

	info->si_pid = 0;
	return waitid(type, pid, info, flags | __WALL) == 0 ? 0 : waitid(type, pid, info, flags);
}

bool job_has_proc(struct job *job)
{
	if (job->proc == PROC_UNTRIED)
		job->proc = proc_is_ours() ? PROC_OURS : PROC_UNUSABLE;
	return job->proc == PROC_OURS;
}

bool job_is_over(const struct job *job)
{
	siginfo_t info;
	return job->ended || (peek(P_PID, job->command, &info) == 0 && info.si_pid != 0);
}

static void note_ending(struct ending *ending, int wait_status)
{
	if (WIFSIGNALED(wait_status)) {
		ending->signal = WTERMSIG(wait_status);
		ending->core_dumped = WCOREDUMP(wait_status);
		ending->status = STATUS_SIGNAL_BASE + ending->signal;
	} else {
		ending->status = ending->code = WEXITSTATUS(wait_status);
	}
}

static bool reap_outsider(struct job *job, pid_t pid)
{
	struct outsider *entry = outsiders_find(&job->outsiders, pid);
	int wait_status;

	if (waitpid(pid, &wait_status, __WALL) != pid)
		return false;
	if (entry) {
		entry->reaped = true;
		entry->wait_status = wait_status;
	}
	return true;
}

static bool reap_member(struct job *job, pid_t pid, bool is_command)
{
	int64_t now = clock_now();
	struct rusage usage;
	int wait_status;

	sources_before_reap(job, pid);
	if (wait4(pid, &wait_status, __WALL, &usage) != pid)
		return false;
	if (is_command) {
		job->end = now;
		job->ended = true;
		note_ending(&job->record->ending, wait_status);
	}
	sources_after_reap(job, pid, &usage);
	return true;
}

bool job_reap(struct job *job)
{
	siginfo_t info;

	/* SIGCHLDs merge, so one may stand for many children. */
	while (peek(P_ALL, 0, &info) == 0) {
		pid_t pid = info.si_pid;
		if (pid == 0)
			return true;
		bool is_command = pid == job->command && !job->ended;
		bool is_outsider = job->outsiders.unknown || outsiders_has(&job->outsiders, pid);
		bool reaped = is_outsider && !is_command ? reap_outsider(job, pid)
							 : reap_member(job, pid, is_command);
		if (!reaped)
			return true;
	}
	return false;
}
