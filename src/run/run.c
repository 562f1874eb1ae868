#include "config.h"

#include "run/run.h"

#include "base/clock.h"
#include "job/sources.h"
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

/*
 * In the order of opening, which is the reverse of finishing. Counters open last, because every
 * process that timem starts after that is counted, and so they are read first. The tree adds to
 * what rusage and io have summed, and limits judges the result. The helper shares out what the
 * GPUs and the counters have found.
 */
static const struct source *const all[] = {
	&network_source, &limits_source,  &rusage_source, &io_source,       &tree_source,
	&energy_source,  &preload_source, &gpu_source,    &counters_source,
};

_Static_assert(COUNT_OF(all) <= SOURCES_MOST, "struct sources is too small");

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
		job->command = spawn_command(job->plan->argv,
					     job->environment ? job->environment : environ,
					     job->signals, &record->exit.exec_error);
	if (job->command < 0)
		return error_set(err, errno, "cannot fork");
	record->pid = job->command;
	return 0;
}

static void conclude(struct job *job, struct sampler *sampler)
{
	record_observe(job->record, METRIC_WALL, to_seconds(job->end - job->start));
	sources_finish(job);
	sampler_finish(sampler, job);
}

static void conclude_early(struct job *job, struct sampler *sampler)
{
	job->end = clock_now();
	job->is_concluded = true;
	conclude(job, sampler);
	sources_close(job);
	sampler->due = NEVER;
	sampler->observer->concluded_early(sampler->observer->context);
}

static void supervise(struct job *job, struct sampler *sampler)
{
	const struct run_observer *observer = sampler->observer;
	struct timeout timeout;
	siginfo_t info;

	timeout_init(&timeout, job);
	/* A look comes before the first sample: a brief command has often ended by then. */
	for (bool has_looked = false; !job->ended || timeout.holds_run; has_looked = true) {
		int64_t now = clock_now();
		if (now >= timeout.due) {
			/* A command that has ended in time has not timed out. */
			job_reap(job);
			if (!job->ended || timeout.holds_run)
				timeout_step(&timeout, job, now);
			continue;
		}
		if (now >= sampler->due && has_looked)
			sampler_step(sampler, job);
		int call = observer->takes_call && !job->is_concluded ? observer->call : -1;
		enum wakeup wakeup =
			signals_wait(job->signals, call, MIN(timeout.due, sampler->due), &info);
		if (wakeup == WAKEUP_DESCRIPTOR && observer->takes_call &&
		    observer->takes_call(observer->context))
			conclude_early(job, sampler);
		if (wakeup != WAKEUP_SIGNAL)
			continue;
		/* With the command gone, there is nobody to pass it on to. */
		if (job->ended && signals_ask_to_stop(info.si_signo))
			timeout_hurry(&timeout);
		else if (info.si_signo != SIGCHLD)
			forward_signal(job, &info);
		else if (!job_reap(job) && job->ended)
			break;
	}
	if (job->record->exit.timed_out) {
		job->record->exit.status = STATUS_TIMED_OUT;
		job->end = clock_now();
	}
}

static void watch(struct job *job, struct sampler *sampler, struct attachment *attachment)
{
	struct exit_info *exit_info = &job->record->exit;
	int64_t limit = job->plan->timeout ? job->start + job->plan->timeout : NEVER;
	siginfo_t info;

	for (;;) {
		if (clock_now() >= sampler->due)
			sampler_step(sampler, job);
		bool polls = attachment->pidfd < 0 || job->signals->fd < 0;
		int64_t due =
			MIN(MIN(limit, sampler->due), polls ? clock_now() + ATTACHED_POLL : NEVER);
		enum wakeup wakeup = signals_wait(job->signals, attachment->pidfd, due, &info);
		if (wakeup == WAKEUP_DESCRIPTOR || (polls && attach_has_ended(attachment)))
			break;
		exit_info->timed_out = clock_now() >= limit;
		if (exit_info->timed_out ||
		    (wakeup == WAKEUP_SIGNAL && signals_ask_to_stop(info.si_signo))) {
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

	if (sources_open(job, all, COUNT_OF(all), err) < 0 || start(job, err) < 0)
		return -1;
	if (observer->started)
		observer->started(observer->context, job->record);
	sources_started(job);
	sampler_init(&sampler, job, observer);
	if (attachment)
		watch(job, &sampler, attachment);
	else
		supervise(job, &sampler);
	if (!job->is_concluded)
		conclude(job, &sampler);
	return 0;
}

int run(const struct plan *plan, struct signals *signals, const struct run_observer *observer,
	struct record *record, struct error *err)
{
	struct sources sources = { 0 };
	struct job job = {
		.plan = plan,
		.signals = signals,
		.record = record,
		.sources = &sources,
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
