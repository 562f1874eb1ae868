#include "config.h"

#include "run/timeout.h"

#include "base/clock.h"
#include "job/pidfd.h"
#include "job/proc_reader.h"

#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

#define RESCAN_INTERVAL (20 * MILLISECOND)
/* How long to wait for what KILL does not end: another user's process, or one stuck in a driver. */
#define WAIT_AFTER_KILL (10 * SECOND)

struct targets {
	struct job *job;
	struct target {
		pid_t pid;
		uint64_t start_ticks;
	} * list;
	size_t count;
};

static bool add_target(void *context, pid_t pid, const struct proc_stat *stat)
{
	struct targets *targets = context;

	if (excluded_pids_has(&targets->job->excluded, pid))
		return false;
	if (pid == targets->job->command && !targets->job->ended)
		return true;
	APPEND(targets->list, targets->count, (struct target){ pid, stat->start_ticks });
	return true;
}

/* False if it is refused. */
static bool send_signal(int pidfd, pid_t pid, int number)
{
	if (pidfd >= 0 && (pidfd_signal(pidfd, number) == 0 || errno == ESRCH))
		return true;
	return kill(pid, number) == 0 || errno != EPERM;
}

static void end_process(struct timeout *timeout, int pidfd, pid_t pid, int number)
{
	if (!send_signal(pidfd, pid, number) && !timeout->refused_by)
		timeout->refused_by = pid;
	/* A stopped process acts on TERM only once it runs. */
	if (number == SIGTERM)
		send_signal(pidfd, pid, SIGCONT);
}

static void end_target(struct timeout *timeout, struct proc_reader *reader,
		       const struct target *target, int number)
{
	/* Checked after the pidfd is open, the start time proves whom that refers to. */
	int pidfd = pidfd_of(target->pid);
	struct proc_stat stat;

	if (proc_read_stat(reader, target->pid, &stat) && stat.start_ticks == target->start_ticks)
		end_process(timeout, pidfd, target->pid, number);
	if (pidfd >= 0)
		close(pidfd);
}

/*
 * Signals each process by its own id, since the process group is shared with the shell or pipeline
 * around timem. Parents go first, or they would start new work when a child dies. The signal 0
 * only counts. Returns how many there were besides the command.
 */
static size_t signal_tree(struct timeout *timeout, struct job *job, int number)
{
	struct targets targets = { .job = job };
	struct proc_reader reader = { 0 };

	if (job_has_proc(job))
		proc_walk_descendants(getpid(), add_target, &targets);
	if (number != 0 && !job->ended)
		end_process(timeout, -1, job->command, number);
	for (size_t i = 0; number != 0 && i < targets.count; i++)
		end_target(timeout, &reader, &targets.list[i], number);
	proc_reader_free(&reader);
	free(targets.list);
	return targets.count;
}

/* A walk can miss a process that is forking or changing parents; having no child is proof. */
static bool tree_is_empty(struct timeout *timeout, struct job *job, size_t found)
{
	if (!job_reap(job) || !job_has_proc(job))
		return job->ended;
	for (size_t i = 0; i < job->excluded.count; i++)
		if (!job->excluded.list[i].reaped)
			return job->ended && found == 0 && signal_tree(timeout, job, 0) == 0;
	return false;
}

void timeout_init(struct timeout *timeout, const struct job *job)
{
	int64_t limit = job->plan->timeout;
	*timeout = (struct timeout){ .due = limit ? job->start + limit : NEVER };
}

void timeout_hurry(struct timeout *timeout)
{
	timeout->kill_at = timeout->due = MIN(timeout->kill_at, clock_now());
}

void timeout_step(struct timeout *timeout, struct job *job, int64_t now)
{
	int number = now >= timeout->kill_at ? SIGKILL : 0;

	if (timeout->kill_at == 0) {
		/* TERM is sent once, so that what a handler starts to clean up may finish. */
		number = SIGTERM;
		timeout->kill_at = now + job->plan->kill_after;
		job->record->exit.timed_out = true;
		job->record->exit.timeout_s = to_seconds(job->plan->timeout);
	}
	size_t found = number != 0 || job->ended ? signal_tree(timeout, job, number) : 1;
	timeout->holds_run =
		!tree_is_empty(timeout, job, found) && now < timeout->kill_at + WAIT_AFTER_KILL;
	timeout->due = timeout->holds_run ? clock_now() + RESCAN_INTERVAL : NEVER;
}
