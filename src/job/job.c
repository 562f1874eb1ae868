#include "config.h"

#include "job/job.h"

#include "base/clock.h"
#include "base/file.h"
#include "job/proc_reader.h"
#include "job/source.h"

#include <errno.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

/*
 * __WALL also finds children made by clone without SIGCHLD. waitid has taken it since Linux 4.7;
 * before that, such a child is found once it is an orphan, which makes it an ordinary one.
 */
static int peek(const struct job *job, idtype_t type, siginfo_t *info)
{
	int flags = WEXITED | WNOHANG | WNOWAIT;
	struct proc_stat stat;

	info->si_pid = 0;
	if (waitid(type, job->command, info, flags | __WALL) == 0 ||
	    (errno != ECHILD && waitid(type, job->command, info, flags) == 0))
		return 0;
	if (errno == ECHILD)
		return -1;
	/* Without waitid only the command is reaped. Other zombies count as scans see them. */
	if (!job->ended && proc_read_stat_once(job->command, &stat) && !proc_is_alive(&stat))
		info->si_pid = job->command;
	return 0;
}

/* wait4, or else the kernel's waitid, which gives the usage too. */
static bool collect(pid_t pid, int *wait_status, struct rusage *usage)
{
	siginfo_t info;

	if (wait4(pid, wait_status, __WALL, usage) == pid)
		return true;
	if (syscall(SYS_waitid, P_PID, pid, &info, WEXITED | __WALL, usage) < 0)
		return false;
	*wait_status = info.si_code == CLD_EXITED
			       ? W_EXITCODE(info.si_status, 0)
			       : info.si_status | (info.si_code == CLD_DUMPED ? WCOREFLAG : 0);
	return true;
}

void *job_source_state(const struct job *job, const struct source *source)
{
	for (size_t i = 0; i < job->source_count; i++)
		if (job->sources[i].source == source)
			return job->sources[i].state;
	return NULL;
}

bool job_watch(struct job *job, int fd, descriptor_handler *handle, void *context)
{
	size_t i = 0;

	while (i < job->watch_count && job->watches[i].fd >= 0)
		i++;
	if (i == WATCHES_MOST)
		return false;
	job->watches[i] = (struct watch){ fd, handle, context };
	job->watch_count = MAX(job->watch_count, i + 1);
	return true;
}

void job_unwatch(struct job *job, int fd)
{
	for (size_t i = 0; i < job->watch_count; i++)
		if (job->watches[i].fd == fd)
			job->watches[i].fd = -1;
}

bool job_wait(struct job *job, int64_t deadline, siginfo_t *info)
{
	struct pollfd fds[1 + WATCHES_MOST];
	size_t count = job->watch_count;

	for (size_t i = 0; i < count; i++)
		fds[1 + i] = (struct pollfd){ .fd = job->watches[i].fd, .events = POLLIN };
	if (signals_wait(job->signals, fds, 1 + count, deadline, info))
		return true;
	for (size_t i = 0; i < MIN(count, job->watch_count); i++)
		if (fds[1 + i].revents && job->watches[i].fd >= 0)
			job->watches[i].handle(job->watches[i].context, job);
	return false;
}

const struct buf *job_environment(const struct job *job, struct buf *text)
{
	if (!job->plan->attach)
		return NULL;
	file_read(text, "/proc/%d/environ", job->plan->attach);
	return text;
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
	return job->ended || (peek(job, P_PID, &info) == 0 && info.si_pid != 0);
}

static void set_exit_info(struct exit_info *exit_info, int wait_status)
{
	if (WIFSIGNALED(wait_status)) {
		exit_info->signal = WTERMSIG(wait_status);
		exit_info->core_dumped = WCOREDUMP(wait_status);
		exit_info->status = STATUS_SIGNAL_BASE + exit_info->signal;
	} else {
		exit_info->status = exit_info->code = WEXITSTATUS(wait_status);
	}
}

static bool reap_excluded(struct job *job, pid_t pid)
{
	struct excluded_pid *entry = excluded_pids_find(&job->excluded, pid);
	int wait_status;

	if (!collect(pid, &wait_status, NULL))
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

	/* In reverse, so that nothing reads a file between io's two readings. */
	SOURCES_CALL_IN_REVERSE(job, before_reap, pid);
	if (!collect(pid, &wait_status, &usage))
		return false;
	if (is_command) {
		job->end = now;
		job->ended = true;
		set_exit_info(&job->record->exit, wait_status);
	}
	SOURCES_CALL(job, after_reap, pid, &usage);
	return true;
}

bool job_reap(struct job *job)
{
	siginfo_t info;

	/* SIGCHLDs merge, so one may stand for many children. */
	while (peek(job, P_ALL, &info) == 0) {
		pid_t pid = info.si_pid;
		if (pid == 0)
			return true;
		bool is_command = pid == job->command && !job->ended;
		bool is_excluded = job->excluded.unknown || excluded_pids_has(&job->excluded, pid);
		bool reaped = is_excluded && !is_command ? reap_excluded(job, pid)
							 : reap_member(job, pid, is_command);
		if (!reaped)
			return true;
	}
	return false;
}
