#include "config.h"

#include "run/run.h"

#include "base/clock.h"
#include "run/attach.h"
#include "run/forward.h"
#include "run/sampler.h"
#include "run/spawn.h"
#include "run/timeout.h"
#include "sources/sources.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <unistd.h>

/* How often to ask whether an attached process has ended, where there is no pidfd to say so. */
#define ATTACHED_POLL (20 * MILLISECOND)

static int start(struct job *job, struct error *err)
{
	struct record *record = job->record;

	gethostname(record->host, sizeof(record->host) - 1);
	record->timeline.limit = job->plan->timeline_rows;
	if (!job->plan->attach) {
		/* Orphans now come to timem, and their figures with them. */
		if (prctl(PR_SET_CHILD_SUBREAPER, 1) < 0 || job->excluded.unknown)
			record_note(record, "orphans", REASON_NOT_SUPPORTED,
				    "processes that outlive their parent are not counted");
		sigpending(&job->signals->early);
	}
	record->started_ns = clock_read(CLOCK_REALTIME);
	job->start = clock_now();
	if (!job->plan->attach)
		job->command =
			spawn_command(job->plan, job->environment ? job->environment : environ,
				      job->signals, &record->exit.exec_error);
	if (job->command < 0)
		return error_set(err, errno, "cannot fork");
	record->pid = job->command;
	return 0;
}

static void conclude(struct job *job, struct sampler *sampler)
{
	record_observe(job->record, METRIC_WALL, to_seconds(job->end - job->start));
	SOURCES_CALL_IN_REVERSE(job, finish);
	sampler_finish(sampler, job);
}

static void on_finalize_request(void *context, struct job *job)
{
	struct sampler *sampler = context;
	const struct run_observer *observer = sampler->observer;

	if (!observer->accepts_finalize(observer->context))
		return;

	job->end = clock_now();
	job->is_concluded = true;
	conclude(job, sampler);
	sources_close(job);
	sampler->due = NEVER;
	observer->concluded_early(observer->context);
}

static void warn_of_refusal(struct job *job, const struct run_observer *observer, const char *name,
			    pid_t pid)
{
	if (record_find_note(job->record, name))
		return;
	record_warn(job->record, name, REASON_NOT_PERMITTED,
		    "process %d could not be signalled, since it has become another user's", pid);
	const struct note *note = record_find_note(job->record, name);
	if (note && observer->warn)
		observer->warn(note);
}

/* The command goes on, and timem reports on it as far as it has come. */
static void leave_running(struct job *job, int status)
{
	job->record->exit.still_running = true;
	job->record->exit.status = status;
	job->end = clock_now();
	job->ended = true;
}

static void take_signal(struct job *job, const struct run_observer *observer, const siginfo_t *info)
{
	if (forward_signal(job, info))
		return;
	warn_of_refusal(job, observer, "signal", job->command);
	if (signals_ask_to_stop(info->si_signo))
		leave_running(job, STATUS_SIGNAL_BASE + info->si_signo);
}

static void take_timeout(struct job *job, const struct run_observer *observer,
			 struct timeout *timeout, int64_t now)
{
	/* A command that has ended in time has not timed out. */
	job_reap(job);
	if (job->ended && !timeout->holds_run)
		return;
	timeout_step(timeout, job, now);
	if (timeout->refused_by)
		warn_of_refusal(job, observer, "timeout", timeout->refused_by);
	if (!job->ended && !timeout->holds_run)
		leave_running(job, STATUS_TIMED_OUT);
}

static void supervise(struct job *job, struct sampler *sampler)
{
	struct timeout timeout;
	siginfo_t info;

	timeout_init(&timeout, job);
	if (sampler->observer->accepts_finalize)
		job_watch(job, sampler->observer->finalize_fd, on_finalize_request, sampler);
	/* Signals are read before the first sample, since a brief command has ended by then. */
	for (bool has_waited = false; !job->ended || timeout.holds_run; has_waited = true) {
		int64_t now = clock_now();
		if (now >= timeout.due) {
			take_timeout(job, sampler->observer, &timeout, now);
			continue;
		}
		if (now >= sampler->due && has_waited)
			sampler_step(sampler, job);
		if (!job_wait(job, MIN(timeout.due, sampler->due), &info))
			continue;
		/* With the command gone, there is nobody to pass it on to. */
		if (job->ended && signals_ask_to_stop(info.si_signo))
			timeout_hurry(&timeout);
		else if (info.si_signo != SIGCHLD)
			take_signal(job, sampler->observer, &info);
		else if (!job_reap(job) && job->ended)
			break;
	}
	if (job->record->exit.timed_out) {
		job->record->exit.status = STATUS_TIMED_OUT;
		job->end = clock_now();
	}
}

static void on_process_ended(void *context UNUSED, struct job *job)
{
	job->ended = true;
}

static void follow_attached(struct job *job, struct sampler *sampler, struct attachment *attachment)
{
	struct exit_info *exit_info = &job->record->exit;
	int64_t limit = job->plan->timeout ? job->start + job->plan->timeout : NEVER;
	siginfo_t info;

	job_watch(job, attachment->pidfd, on_process_ended, NULL);
	for (;;) {
		if (clock_now() >= sampler->due)
			sampler_step(sampler, job);
		bool polls = attachment->pidfd < 0 || job->signals->fd < 0;
		int64_t due =
			MIN(MIN(limit, sampler->due), polls ? clock_now() + ATTACHED_POLL : NEVER);
		bool has_signal = job_wait(job, due, &info);
		if (job->ended || (polls && attach_has_ended(attachment)))
			break;
		exit_info->timed_out = clock_now() >= limit;
		if (exit_info->timed_out || (has_signal && signals_ask_to_stop(info.si_signo))) {
			exit_info->still_running = true;
			exit_info->timeout_s = to_seconds(job->plan->timeout);
			exit_info->status = exit_info->timed_out
						    ? STATUS_TIMED_OUT
						    : STATUS_SIGNAL_BASE + info.si_signo;
			break;
		}
	}
	job->end = clock_now();
	job->ended = true;
}

static int measure(struct job *job, const struct run_observer *observer,
		   struct attachment *attachment, struct error *err)
{
	struct sampler sampler;

	if (sources_open(job, err) < 0 || start(job, err) < 0)
		return -1;
	if (observer->started)
		observer->started(observer->context, job->record);
	SOURCES_CALL(job, started);
	sampler_init(&sampler, job, observer);
	if (attachment)
		follow_attached(job, &sampler, attachment);
	else
		supervise(job, &sampler);
	if (!job->is_concluded)
		conclude(job, &sampler);
	return 0;
}

int run(const struct plan *plan, struct signals *signals, const struct run_observer *observer,
	struct record *record, struct error *err)
{
	struct job job = {
		.plan = plan,
		.signals = signals,
		.record = record,
		.command = plan->attach,
	};
	struct attachment attachment = { .pidfd = -1 };

	if (plan->attach && attach_open(&attachment, plan->attach, err) < 0)
		return -1;
	excluded_pids_add_inherited(&job.excluded);
	int result = measure(&job, observer, plan->attach ? &attachment : NULL, err);
	sources_close(&job);
	free(job.excluded.list);
	attach_close(&attachment);
	return result;
}
