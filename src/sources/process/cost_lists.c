#include "config.h"

#include "sources/process/cost_lists.h"

#include "base/clock.h"
#include "sources/process/activity.h"

#define NOTABLE_CPU (20 * MILLISECOND)
#define LONGEST_TICK (10 * MILLISECOND)

static struct process_cost new_cost(const struct job *job, const struct logged_process *process)
{
	struct process_cost cost = {
		.pid = process->pid,
		.parent = process->parent,
		.cpu_s = to_seconds(process->cpu_ns),
		.peak_memory_bytes = UNMEASURED,
		.start_s = process->pid == job->command
				   ? 0
				   : to_seconds(MAX(process->start - job->start, 0)),
		.end_s = to_seconds(MAX(process->end - job->start, 0)),
		.read_bytes = UNMEASURED,
		.written_bytes = UNMEASURED,
		.waits = waits_unmeasured(),
		.holdup_s = UNMEASURED,
	};

	memcpy(cost.name, process->name, sizeof(cost.name));
	return cost;
}

/* `seen_s` of its CPU time is in its program's history already. */
static void add_cost(struct tree_monitor *monitor, struct process_cost *cost, double seen_s)
{
	if (monitor->keeps_histories && monitor->programs.marked_s > 0)
		program_histories_add(&monitor->programs, cost->name, MAX(cost->cpu_s - seen_s, 0),
				      0);
	costs_add(&monitor->job->record->costs, cost);
}

static struct logged_process as_scanned(const struct process *process)
{
	struct logged_process seen = { process->pid,
				       process->stat.parent,
				       .start = process->first_seen,
				       .end = process->last_seen,
				       .cpu_ns = process->cpu_ns,
				       .threads = (int)process->stat.threads };

	memcpy(seen.name, process->stat.name, sizeof(seen.name));
	return seen;
}

static void add_scanned(struct tree_monitor *monitor, struct process *process,
			struct logged_process seen)
{
	double seen_s = history_last(&process->activity.history).cpu_s;

	seen.cpu_ns -= process->cpu_ns_listed;
	struct process_cost cost = new_cost(monitor->job, &seen);
	/* A fork that ran another program unseen was a copy of its parent when it was measured. */
	if (process->memory.largest &&
	    (same(seen.name, process->stat.name) || !process->stat.forked_only))
		cost.peak_memory_bytes = (double)process->memory.largest;
	activity_take(process, &cost);
	add_cost(monitor, &cost, seen_s);
}

/* The log knows how a process began and ended; a scan, only what it found in between. */
static void complete(struct logged_process *seen, struct logged_process *logged, bool was_alive)
{
	/* The log's clock counts stolen time too, so it serves only for what followed the last
	 * scan. */
	int64_t most = seen->cpu_ns +
		       (MAX(logged->end - seen->end, 0) + LONGEST_TICK) * MAX(seen->threads, 1);

	logged->is_taken = true;
	seen->start = logged->start;
	/* The kernel logs an exit too when it takes the events off a privileged program. */
	if (!logged->end || (was_alive && seen->end > logged->end))
		return;
	seen->end = logged->end;
	seen->cpu_ns = MAX(seen->cpu_ns, MIN(logged->cpu_ns, most));
	memcpy(seen->name, logged->name, sizeof(seen->name));
}

void cost_lists_add(struct tree_monitor *monitor, struct process *process)
{
	struct logged_process seen = as_scanned(process);
	bool was_alive = proc_is_alive(&process->stat) && !process->stat.exiting;

	if (!process->known || !monitor->lists_costs)
		return;
	process_log_read(&monitor->log);
	struct logged_process *logged = process_log_find(&monitor->log, process->pid);
	if (logged && logged->start <= process->first_seen + SECOND)
		complete(&seen, logged, was_alive);
	else if (process->logged_end.end)
		complete(&seen, &process->logged_end, was_alive);
	monitor->listed++;
	add_scanned(monitor, process, seen);
}

void cost_lists_add_former_program(struct tree_monitor *monitor, struct process *process)
{
	if (!process->former.name[0])
		return;
	if (process->former.cpu_ns - process->cpu_ns_listed >= NOTABLE_CPU) {
		struct proc_stat stat = process->stat;
		memcpy(process->stat.name, process->former.name, sizeof(stat.name));
		struct logged_process former = as_scanned(process);
		former.cpu_ns = process->former.cpu_ns;
		if (monitor->lists_costs)
			add_scanned(monitor, process, former);
		process->stat = stat;
		process->cpu_ns_listed = process->former.cpu_ns;
		process->has_changed_program = true;
	}
	/* The peak so far was a copy of its parent's, or has just been listed. */
	if (process->has_changed_program ||
	    process->memory.forked_only != process->stat.forked_only)
		process->memory.largest = 0;
	process->former.name[0] = '\0';
}

void cost_lists_add_unseen(struct tree_monitor *monitor, int64_t until)
{
	struct logged_process ended;

	process_log_read(&monitor->log);
	while (process_log_pop(&monitor->log, until, &ended)) {
		struct process *scanned = tree_find(&monitor->tree, ended.pid);
		if (ended.is_taken)
			continue;
		/* A zombie, or one whose end no scan has found yet. */
		if (scanned && scanned->known && scanned->presence != PROCESS_GONE) {
			scanned->logged_end = ended;
			continue;
		}
		struct process_cost cost = new_cost(monitor->job, &ended);
		add_cost(monitor, &cost, 0);
	}
}

static void note_coverage(const struct tree_monitor *monitor, struct record *record)
{
	const char *name = metric_info[METRIC_PROCESSES_STARTED].name;

	record_observe(record, METRIC_PROCESSES_STARTED,
		       (double)MAX(monitor->log.started, monitor->listed));
	if (monitor->log.rings.count == 0)
		record_warn(record, name, REASON_LOWER_BOUND,
			    "only what the samples saw, so brief processes are missing: %s",
			    monitor->why_no_log.text);
	else if (monitor->log.lost_records > 0 || monitor->log.rings.is_damaged)
		record_warn(record, name, REASON_LOWER_BOUND,
			    "some are missing, since the kernel dropped records");
}

void cost_lists_finish(struct tree_monitor *monitor)
{
	const struct job *job = monitor->job;
	struct process *process;

	tree_for_each(&monitor->tree, process)
		if (process->presence != PROCESS_GONE)
			cost_lists_add(monitor, process);
	cost_lists_add_unseen(monitor, NEVER);
	costs_sort(&job->record->costs);
	if (monitor->programs.count > 0)
		program_histories_mark(&monitor->programs, to_seconds(job->end - job->start));
	program_histories_finish(&monitor->programs, monitor->several ? &job->record->costs : NULL);
	if (!monitor->several)
		costs_drop_histories(&job->record->costs);
	if (job->plan->by_process && job->tree_is_sampled)
		note_coverage(monitor, job->record);
}
