#include "config.h"

#include "sources/process/wait_watch.h"

#include "base/clock.h"
#include "sources/process/activity.h"

#include <sys/wait.h>

#define BUDGET (30 * MILLISECOND)
#define SHARE_OF_CORE 0.002
#define SHARE_OF_CORE_BY_PROCESS 0.01

#define FIRST_OBSERVATION (50 * MILLISECOND)
#define SHORTEST_INTERVAL (10 * MILLISECOND)
#define LONGEST_INTERVAL (190 * MILLISECOND)
/* One wait can give way to another unseen, so an idle job is checked this often in its age. */
#define CHECKS_PER_AGE 12
/* A scan that is no older than this serves an observation. */
#define FRESH (2 * MILLISECOND)
/* Of the CPU time that the runnable threads could use, this much shows that they still are. */
#define STILL_BUSY 0.95
#define LATE (100 * MILLISECOND)

void wait_watch_init(struct wait_watch *watch, struct memory_watch *scans)
{
	const struct job *job = scans->monitor->job;

	*watch = (struct wait_watch){
		.scans = scans,
		.budget = cpu_budget_new(
			BUDGET, job->plan->by_process ? SHARE_OF_CORE_BY_PROCESS : SHARE_OF_CORE,
			job->start),
		.due = job->start + FIRST_OBSERVATION,
		.checked = job->start,
		.observed = job->start,
		.continues = job->signals->continues,
	};
}

/* The kernel forgets that once the command begins to exit, so then it is taken to be so. */
static bool command_was_continued(const struct job *job)
{
	const int options = WCONTINUED | WSTOPPED | WEXITED | WNOHANG | WNOWAIT;
	siginfo_t info = { 0 };
	struct proc_stat stat;

	return job->ended ||
	       (waitid(P_PID, job->command, &info, options) == 0 &&
		(info.si_pid != 0 || (proc_read_stat_once(job->command, &stat) && stat.exiting)));
}

/* Ctrl-Z stops timem with the job, and all that it then sees is a long gap. */
static double time_stopped(struct wait_watch *watch, int64_t now)
{
	const struct job *job = watch->scans->monitor->job;
	unsigned before = watch->continues;
	sigset_t pending;

	watch->continues = job->signals->continues;
	if (now < watch->due + LATE || sigpending(&pending) < 0 ||
	    (before == watch->continues && sigismember(&pending, SIGCONT) != 1) ||
	    !command_was_continued(job))
		return 0;
	return to_seconds(now - (watch->checked + watch->due) / 2);
}

static struct interval take_interval(struct wait_watch *watch, int64_t now, double cpu)
{
	const struct tree_monitor *monitor = watch->scans->monitor;
	double core_wait = to_seconds((int64_t)monitor->tree.sched.wait_ns);
	struct interval interval = {
		.span = to_seconds(MAX(now - watch->checked, 0)),
		.runnable = MAX(cpu - watch->cpu, 0) + core_wait - watch->core_wait,
		.stopped = time_stopped(watch, now),
		.has_unseen = monitor->unreaped.unseen_faults > watch->unseen_faults,
	};

	watch->cpu = MAX(cpu, watch->cpu);
	watch->core_wait = core_wait;
	watch->unseen_faults = monitor->unreaped.unseen_faults;
	watch->checked = now;
	return interval;
}

static void observe(struct wait_watch *watch, int64_t now)
{
	struct tree_monitor *monitor = watch->scans->monitor;
	double passed_over = to_seconds(watch->checked - watch->observed);
	struct interval interval = take_interval(watch, now, tree_monitor_cpu(monitor));

	interval.at_end =
		job_state_read(&monitor->tree, monitor->job->command, &watch->next_process);
	interval.least_busy = activity_update(monitor, watch->observed, now) -
			      (watch->idle.is_idle ? 0 : passed_over);
	idle_time_add(&watch->idle, &interval);
	watch->observed = now;
}

/* True if the clocks show that the job has gone on as it was. */
static bool pass_over(struct wait_watch *watch, int64_t now)
{
	struct tree_monitor *monitor = watch->scans->monitor;
	struct idle_time *idle = &watch->idle;
	double cpu = tree_monitor_cpu_now(monitor);
	double span = to_seconds(now - watch->checked);
	double cores =
		fold(FOLD_MIN, (double)MAX(idle->runnable, 1), monitor->job->record->limits.cpus);

	if (idle->is_idle ? cpu > watch->cpu
			  : idle->were_idle || cpu - watch->cpu < STILL_BUSY * span * MAX(cores, 1))
		return false;
	if (idle->is_idle)
		idle->waits.seconds[idle->cause] += span;
	watch->cpu = MAX(cpu, watch->cpu);
	watch->checked = now;
	return true;
}

static int64_t wanted_interval(const struct wait_watch *watch, int64_t now)
{
	int64_t age = now - watch->scans->monitor->job->start;
	int64_t interval =
		watch->idle.were_idle || watch->idle.is_suspect ? age / CHECKS_PER_AGE : 2 * age;

	return MIN(MAX(interval, SHORTEST_INTERVAL), LONGEST_INTERVAL);
}

void wait_watch_check(struct wait_watch *watch)
{
	const struct tree_monitor *monitor = watch->scans->monitor;
	int64_t now = clock_now(), age = now - monitor->job->start;
	bool is_scanned = now - watch->scans->scanned < FRESH;
	int64_t soonest = watch->checked + (watch->due - watch->checked) * 2 / 3;

	/* It comes early if timem is awake anyway, and for each process's sake with most scans. */
	if (is_scanned && monitor->several && cpu_budget_left(&watch->budget, now) > 0)
		soonest = MIN(soonest,
			      watch->observed + MIN(MAX(age / CHECKS_PER_AGE, SHORTEST_INTERVAL),
						    LONGEST_INTERVAL / 2));
	if (now < soonest || age < FIRST_OBSERVATION / 2)
		return;
	int64_t cpu_before = clock_own_cpu();
	if (is_scanned || !pass_over(watch, now)) {
		if (!is_scanned)
			memory_watch_scan(watch->scans, SCAN_LIGHT);
		observe(watch, is_scanned ? now : clock_now());
	}
	int64_t cost = clock_own_cpu() - cpu_before;
	watch->budget.left = cpu_budget_left(&watch->budget, now) - cost;
	/* A debt is paid off over several checks. */
	int64_t owed = watch->budget.left > 0 ? 0 : cost - watch->budget.left / 8;
	watch->due = watch->checked + MAX(wanted_interval(watch, now),
					  (int64_t)((double)owed / watch->budget.share));
}

struct waits wait_watch_so_far(const struct wait_watch *watch)
{
	struct waits waits = watch->idle.waits;

	if (watch->idle.is_idle)
		waits.seconds[watch->idle.cause] +=
			to_seconds(MIN(clock_now(), watch->due) - watch->checked);
	return waits;
}

void wait_watch_finish(struct wait_watch *watch, struct record *record)
{
	const struct job *job = watch->scans->monitor->job;

	idle_time_end(&watch->idle,
		      take_interval(watch, job->end,
				    record->metrics[METRIC_USER] + record->metrics[METRIC_SYS]));
	record->waits = watch->idle.waits;
	record_observe(record, METRIC_IDLE,
		       MIN(waits_total(&record->waits), record->metrics[METRIC_WALL]));
}
