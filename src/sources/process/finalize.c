/* After the run: the figures that have to be estimated, and the notes on their limits. */
#include "config.h"

#include "sources/process/tree_monitor.h"

#include "base/clock.h"

/* A figure that may be off by more than this gets a note. */
#define TOLERANCE 0.03
/* Waits are scaled up to the job's whole CPU time only if the samples saw this much of it. */
#define LEAST_COVERAGE 0.5
/* The task clock and rusage differ by a little even when both see everything. */
#define CLOCK_AGREEMENT 0.005
#define CLOCK_AGREEMENT_S 0.01
/* Steal time is counted in ticks, and timem does not follow it from the very start. */
#define STEAL_SLACK_S 0.04

static const char *name_of(enum metric metric)
{
	return metric_info[metric].name;
}

static double cpu_seconds(const struct record *record)
{
	return record->metrics[METRIC_USER] + record->metrics[METRIC_SYS];
}

static void estimate_unwaited(const struct unreaped_usage *unreaped, struct record *record,
			      const struct task_clock *clock)
{
	double *metrics = record->metrics, cpu_s = cpu_seconds(record);
	double task_clock_s = task_clock_read(clock), shortfall_s = task_clock_s - cpu_s;
	bool was_seen =
		unreaped->missing_cpu_s > 0 || unreaped->unwaited.of[METRIC_MINOR_FAULTS] > 0;
	bool clock_shows = shortfall_s > CLOCK_AGREEMENT * cpu_s + CLOCK_AGREEMENT_S;

	/* Unless a sample saw such a process, act only on what steal time cannot explain. */
	if (!was_seen && !unreaped->saw_unwaited &&
	    !(clock_shows &&
	      shortfall_s > task_clock_stolen(clock) + TOLERANCE * cpu_s + STEAL_SLACK_S))
		return;
	if (!was_seen && !clock_shows) {
		if (!measured(task_clock_s))
			record_note(record, name_of(METRIC_CPU), REASON_LOWER_BOUND,
				    "a process ignored SIGCHLD: children of it that ended between "
				    "samples are missing");
		return;
	}
	if (shortfall_s > 0) {
		double sys_share = cpu_s > 0 ? metrics[METRIC_SYS] / cpu_s : 0;
		metrics[METRIC_SYS] += shortfall_s * sys_share;
		metrics[METRIC_USER] += shortfall_s * (1 - sys_share);
	}
	record_warn(record, name_of(METRIC_CPU), REASON_ESTIMATED,
		    "nobody waited for some processes: %s",
		    measured(task_clock_s) ? "their CPU time is the task clock's, and their I/O "
					     "and faults are estimated from samples"
					   : "their CPU time, I/O and faults are estimated from "
					     "samples, and may be low");
	for (enum metric io = METRIC_READ; io <= METRIC_DISK_WRITTEN; io++)
		record_note(record, name_of(io), REASON_ESTIMATED,
			    "estimated: nobody waited for some processes");
}

static void estimate_cpu_wait(const struct tree *tree, struct record *record)
{
	double run_s = to_seconds((int64_t)tree->sched.run_ns), cpu_s = cpu_seconds(record);
	double wait_s = to_seconds((int64_t)tree->sched.wait_ns);
	double coverage = run_s < cpu_s ? run_s / cpu_s : 1;

	if (run_s == 0 && cpu_s > 0) {
		record_note(record, name_of(METRIC_CPU_WAIT), REASON_NO_SCHEDSTAT,
			    "this kernel gives no schedstat");
		return;
	}
	record_observe(record, METRIC_CPU_WAIT,
		       coverage >= LEAST_COVERAGE ? wait_s / coverage : wait_s);
	if (coverage < 1 - TOLERANCE)
		record_note(record, name_of(METRIC_CPU_WAIT),
			    coverage >= LEAST_COVERAGE ? REASON_ESTIMATED : REASON_LOWER_BOUND,
			    "%s: the samples saw %.0f%% of the CPU time",
			    coverage >= LEAST_COVERAGE ? "estimated" : "a lower bound",
			    100 * coverage);
}

static void note_peaks(const struct tree_monitor *monitor, struct record *record)
{
	if (!monitor->saw_running) {
		const char *why = "the command ended before the first sample";
		record_note(record, name_of(METRIC_PEAK_PROCESSES), REASON_LOWER_BOUND,
			    "a lower bound: %s", why);
		record_note(record, name_of(METRIC_PEAK_THREADS), REASON_LOWER_BOUND,
			    "a lower bound: %s", why);
		record_note(record, name_of(METRIC_PEAK_VIRTUAL), REASON_ENDED_EARLY, "%s", why);
	} else if (monitor->most_processes > monitor->peak_processes) {
		record_note(record, name_of(METRIC_PEAK_PROCESSES), REASON_LOWER_BOUND,
			    "a lower bound: up to %llu may have lived at once between two scans",
			    (unsigned long long)monitor->most_processes);
	}
}

static void note_survivors(const struct tree_monitor *monitor, struct record *record)
{
	const struct process *process;
	bool io_unreadable = false;

	if (monitor->processes == 0)
		return;
	tree_for_each(&monitor->tree, process)
		io_unreadable |= process_is_running(process) && process->io_unreadable;
	record_warn(record, "survivors", REASON_STILL_RUNNING,
		    "%llu %s still running; %s use so far is counted%s",
		    (unsigned long long)monitor->processes,
		    monitor->processes == 1 ? "process is" : "processes are",
		    monitor->processes == 1 ? "its" : "their",
		    io_unreadable ? ", but for I/O that may not be read" : "");
}

static void note_attached(struct record *record)
{
	static const enum metric totals[] = { METRIC_CPU, METRIC_READ, METRIC_WRITTEN,
					      METRIC_DISK_READ, METRIC_DISK_WRITTEN };

	for (size_t i = 0; i < COUNT_OF(totals); i++)
		if (totals[i] == METRIC_CPU || measured(record->metrics[totals[i]]))
			record_note(record, name_of(totals[i]), REASON_LOWER_BOUND,
				    "sampled: what follows the last sample is missing, and so is a "
				    "descendant that was orphaned before any saw it");
	for (enum metric id = METRIC_VOLUNTARY_SWITCHES; id <= METRIC_INVOLUNTARY_SWITCHES; id++)
		record_note(record, name_of(id), REASON_LOWER_BOUND,
			    "a lower bound: of main threads only");
}

void tree_finalize(struct tree_monitor *monitor, const struct task_clock *clock)
{
	const struct job *job = monitor->job;
	struct record *record = job->record;

	if (job->plan->attach) {
		note_attached(record);
	} else {
		estimate_unwaited(&monitor->unreaped, record, clock);
		if (!job->is_concluded)
			note_survivors(monitor, record);
	}
	if (monitor->tree.has_unreadable)
		record_warn(record, "processes", REASON_NOT_PERMITTED,
			    "some could not be seen in /proc; their memory is missing");
	if (job->tree_is_sampled) {
		estimate_cpu_wait(&monitor->tree, record);
		struct memory_ending ending = { job->end, record_whole(record, METRIC_MAX_RSS, 1),
						.is_one_process = !monitor->several };
		tree_memory_record(&monitor->memory, &ending, record);
		note_peaks(monitor, record);
	}
}
