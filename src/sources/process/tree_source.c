/* The running processes: their memory and number, and the use that no wait will report. */
#include "config.h"

#include "base/clock.h"
#include "sources/process/activity.h"
#include "sources/process/cost_lists.h"
#include "sources/process/wait_watch.h"
#include "sources/sources.h"

#include <unistd.h>

/* Survivors may keep forking, so the last scans need not settle. */
#define MOST_FINAL_SCANS 4
/* A process in mid-exit is waited for this long, since its exact figures are moments away. */
#define EXIT_TIMEOUT (200 * MILLISECOND)
#define EXIT_POLL_US 500
/* A process's CPU time is logged on each CPU, around the record of its exit. */
#define LOG_SETTLED (50 * MILLISECOND)
#define BRIEFEST_RUN (5 * MILLISECOND)

struct tree_state {
	struct tree_monitor monitor;
	struct memory_watch watch;
	struct wait_watch waits;
	struct task_clock task_clock;
	struct process *reaping;
	struct process unlisted; /* one that is being reaped, and that no scan had found */
	uint64_t last_level;
};

static enum source_opening tree_open(void *opaque, struct job *job, struct error *err UNUSED)
{
	struct tree_state *state = opaque;
	const struct plan *plan = job->plan;

	job->tree_is_sampled = plan->needs & NEED_TREE && plan->sampling && job_has_proc(job);
	tree_monitor_init(&state->monitor, job);
	return SOURCE_READY;
}

static void tree_before_start(void *opaque, struct job *job)
{
	struct tree_state *state = opaque;

	/* For a report alone, its cost is put off until a scan shows that it is needed. */
	if (job->tree_is_sampled && !job->plan->attach &&
	    (job->has_perf_events || job->plan->needs & NEED_PROCESSES))
		task_clock_open(&state->task_clock);
	if (job->plan->attach)
		error_set(&state->monitor.why_no_log, 0, "the process was started without timem");
	else if (job->tree_is_sampled && job->plan->by_process)
		process_log_open(&state->monitor.log, &state->monitor.why_no_log);
}

static void on_log_filling(void *monitor, struct job *job UNUSED)
{
	cost_lists_add_unseen(monitor, clock_now() - LOG_SETTLED);
}

static void attach_task_clock_if_needed(struct tree_state *state, const struct job *job)
{
	struct tree_monitor *monitor = &state->monitor;
	struct pid_list all = { 0 }, *threads = &monitor->tree.threads;
	const struct process *process;

	if (state->task_clock.is_tried || !monitor->unreaped.saw_unwaited || job->plan->attach)
		return;
	task_clock_open(&state->task_clock);
	memory_watch_scan(&state->watch, SCAN_FULL);
	tree_for_each(&monitor->tree, process) {
		if (!process_is_running(process))
			continue;
		proc_list_threads(process->pid, process->stat.threads, threads);
		for (size_t i = 0; i < threads->count; i++)
			pid_list_add(&all, threads->pids[i]);
	}
	task_clock_attach(&state->task_clock, &all, tree_monitor_cpu(monitor));
	pid_list_free(&all);
}

static void tree_started(void *opaque, struct job *job)
{
	struct tree_state *state = opaque;

	if (!job->tree_is_sampled)
		return;
	tree_add(&state->monitor.tree, job->command);
	tree_monitor_begin(&state->monitor, job->start, job->plan->attach);
	memory_watch_init(&state->watch, &state->monitor);
	wait_watch_init(&state->waits, &state->watch);
	if (state->monitor.log.rings.count > 0)
		job_watch(job, state->monitor.log.rings.epoll, on_log_filling, &state->monitor);
	const struct process *root = tree_find(&state->monitor.tree, job->command);
	if (!root || !root->io_unreadable)
		return;
	for (enum metric io = METRIC_READ; io <= METRIC_DISK_WRITTEN; io++) {
		job->record->metrics[io] = UNMEASURED;
		record_note(job->record, metric_info[io].name, REASON_NOT_PERMITTED,
			    "the process does not let its I/O be read");
	}
}

/* The record's metrics, with totals that include the processes that timem has not reaped. */
static void current_totals(const struct tree_monitor *monitor, const struct job *job,
			   double *metrics)
{
	for (int id = 0; id < METRIC_COUNT; id++) {
		double reaped = job->record->metrics[id];
		metrics[id] = unreaped_sums(id) && measured(reaped)
				      ? monitor->unreaped.highest.of[id]
				      : reaped;
	}
}

static void set_levels(const struct tree_monitor *monitor, struct row *row, uint64_t level)
{
	row->value[COLUMN_MEMORY] = (double)level;
	row->value[COLUMN_VIRTUAL] = (double)monitor->memory.resident.virtual_size;
	row->value[COLUMN_PROCESSES] = (double)monitor->processes;
	row->value[COLUMN_THREADS] = (double)monitor->threads;
}

/* The highest level since the last call. */
static uint64_t take_recent_level(struct memory_peaks *peaks)
{
	uint64_t level = MAX(peaks->recent, peaks->level.least);

	peaks->recent = 0;
	return level;
}

static void observe_peaks(const struct tree_monitor *monitor, struct record *record)
{
	record_observe(record, METRIC_PEAK_MEMORY, (double)monitor->memory.peaks.resident[1]);
	record_observe(record, METRIC_PEAK_PROCESSES, (double)MAX(monitor->peak_processes, 1));
	record_observe(record, METRIC_PEAK_THREADS, (double)MAX(monitor->peak_threads, 1));
}

static void follow_processes(struct tree_state *state, struct job *job)
{
	struct tree *tree = &state->monitor.tree;
	struct process *process;

	wait_watch_check(&state->waits);
	if (!job->plan->by_process)
		return;
	tree_for_each(tree, process)
		activity_read_words(tree, process);
	on_log_filling(&state->monitor, job);
}

static void tree_sample(void *opaque, struct job *job, struct sample *sample)
{
	struct tree_state *state = opaque;
	struct tree_monitor *monitor = &state->monitor;
	double metrics[METRIC_COUNT];

	if (!job->tree_is_sampled)
		return;
	if (clock_now() - job->start > BRIEFEST_RUN)
		task_clock_mark(&state->task_clock);
	state->watch.spent = 0;
	if (!sample->is_brief)
		memory_watch_scan(&state->watch, SCAN_FULL);
	attach_task_clock_if_needed(state, job);
	int64_t cpu_before = clock_own_cpu();
	follow_processes(state, job);
	state->watch.spent += clock_own_cpu() - cpu_before;
	observe_peaks(monitor, job->record);
	set_levels(monitor, &sample->row, take_recent_level(&monitor->memory.peaks));
	current_totals(monitor, job, metrics);
	if (sample->is_brief)
		metrics[METRIC_USER] += to_seconds(tree_cpu_ahead(&monitor->tree));
	metrics[METRIC_CPU_WAIT] = to_seconds((int64_t)monitor->tree.sched.wait_ns);
	row_set_totals(&sample->row, metrics);
	struct waits waits = wait_watch_so_far(&state->waits);
	memcpy(&sample->row.value[COLUMN_WAIT_SLEEP], &waits, sizeof(waits));
	sample->several |= monitor->several;
	sample->changed = monitor->changed;
	sample->own_budget_ns += state->watch.spent;
	monitor->changed = false;
}

static void tree_check(void *opaque, struct job *job, struct check *check)
{
	struct tree_state *state = opaque;

	if (!job->tree_is_sampled)
		return;
	if (clock_now() >= state->watch.due)
		memory_watch_check(&state->watch);
	attach_task_clock_if_needed(state, job);
	wait_watch_check(&state->waits);
	check->due = MIN(check->due, MIN(state->watch.due, state->waits.due));
	check->changed |= state->monitor.changed;
}

static void tree_before_reap(void *opaque, struct job *job, pid_t pid)
{
	struct tree_state *state = opaque;
	struct process *process = tree_find(&state->monitor.tree, pid);

	if (!process || process->presence == PROCESS_GONE || process->reaped) {
		state->unlisted = (struct process){ .pid = pid };
		process = job->tree_is_sampled ? &state->unlisted : NULL;
	}
	if (process)
		tree_read_zombie(&state->monitor.tree, process, clock_now());
	state->reaping = process;
}

static void tree_after_reap(void *opaque, struct job *job, pid_t pid, const struct rusage *usage)
{
	struct tree_state *state = opaque;
	struct process *process = state->reaping;

	if (!process)
		return;
	state->monitor.several |= pid != job->command;
	/* The kernel's figure covers its children, so it is its own only if it had none. */
	if (process->stat.children.minor_faults == 0 && !process->has_changed_program)
		process->memory.largest =
			MAX(process->memory.largest, (uint64_t)usage->ru_maxrss * KIB);
	if (process == &state->unlisted) {
		unreaped_add_ended(&state->monitor.unreaped, process);
		cost_lists_add(&state->monitor, process);
		process_free(process);
	}
}

/* Such a process may have closed its descriptors, which is often what let the command end. */
static bool has_exiting_process(const struct tree *tree)
{
	const struct process *process;

	tree_for_each(tree, process)
		if (process_is_running(process) && process->stat.exiting &&
		    process->stat.threads == 1)
			return true;
	return false;
}

/* Survivors are neither awaited nor killed, but what they have used so far counts. */
static bool scan_survivors(struct tree_monitor *monitor, struct job *job)
{
	int64_t deadline = clock_now() + EXIT_TIMEOUT;

	for (int round = 0;; round++) {
		bool may_survive = job->plan->attach || job_reap(job);
		if (!may_survive && monitor->tree.count == 0)
			return round > 0;
		if (!job_has_proc(job)) {
			record_note(job->record, "survivors", REASON_NO_PROC,
				    "any that there are cannot be counted without /proc");
			return false;
		}
		monitor->tree.no_children_left = !may_survive;
		struct machine_memory before = { 0 };
		/* Most commands leave nothing, and the briefest would feel this. */
		if (job->tree_is_sampled && (may_survive || monitor->saw_running))
			before = machine_memory_read(&monitor->memory.machine);
		tree_monitor_scan(monitor, SCAN_FULL, &before);
		if (may_survive && has_exiting_process(&monitor->tree) && clock_now() < deadline)
			usleep(EXIT_POLL_US);
		else if (!may_survive || !monitor->tree.changed || round >= MOST_FINAL_SCANS)
			return true;
	}
}

static void finish_peaks(struct tree_state *state, struct record *record)
{
	struct tree_monitor *monitor = &state->monitor;
	struct memory_peaks *peaks = &monitor->memory.peaks;
	uint64_t largest = record_whole(record, METRIC_MAX_RSS, 1);

	state->last_level = take_recent_level(peaks);
	/* A lone process's peak that no sample saw can only have come after the last one. */
	if (!monitor->several && largest > peaks->resident[0] + memory_peaks_notable(peaks))
		state->last_level = largest;
	observe_peaks(monitor, record);
	if (monitor->saw_running)
		record_observe(record, METRIC_PEAK_VIRTUAL,
			       (double)MAX(monitor->virtual_peak, largest));
}

static void tree_finish(void *opaque, struct job *job)
{
	struct tree_state *state = opaque;
	struct tree_monitor *monitor = &state->monitor;
	struct record *record = job->record;

	if (scan_survivors(monitor, job)) {
		current_totals(monitor, job, record->metrics);
		record_observe(record, METRIC_MAX_RSS, (double)monitor->memory.resident.largest);
	}
	cost_lists_finish(monitor);
	if (job->tree_is_sampled)
		finish_peaks(state, record);
	tree_finalize(monitor, &state->task_clock);
	record_derive(record);
	if (job->tree_is_sampled)
		wait_watch_finish(&state->waits, record);
	if (!job->tree_is_sampled && job->plan->needs & NEED_TREE)
		record_explain(record, NEED_TREE,
			       job->plan->sampling ? REASON_NO_PROC : REASON_TURNED_OFF,
			       job->plan->sampling ? "needs the /proc of this pid namespace"
						   : "sampling is turned off");
}

static void tree_last_sample(void *opaque, struct job *job, struct sample *sample)
{
	const struct tree_state *state = opaque;

	if (!job->tree_is_sampled)
		return;
	set_levels(&state->monitor, &sample->row, state->last_level);
	/* The metric may be scaled up, which would put all the rest into the last row. */
	sample->row.value[COLUMN_CPU_WAIT] = to_seconds((int64_t)state->monitor.tree.sched.wait_ns);
}

static void tree_close(void *opaque, struct job *job UNUSED)
{
	struct tree_state *state = opaque;

	task_clock_close(&state->task_clock);
	tree_monitor_free(&state->monitor);
}

const struct tree *tree_source_tree(const struct job *job)
{
	static const struct tree empty;
	const struct tree_state *state = job_source_state(job, &tree_source);

	return state ? &state->monitor.tree : &empty;
}

double tree_source_cpu(const struct job *job)
{
	struct tree_state *state = job_source_state(job, &tree_source);

	return state ? tree_monitor_cpu_now(&state->monitor) : UNMEASURED;
}

const struct source tree_source = {
	.name = "tree",
	.serves = NEED_USAGE | NEED_TREE,
	.state_size = sizeof(struct tree_state),
	.open = tree_open,
	.before_start = tree_before_start,
	.started = tree_started,
	.sample = tree_sample,
	.check = tree_check,
	.before_reap = tree_before_reap,
	.after_reap = tree_after_reap,
	.finish = tree_finish,
	.last_sample = tree_last_sample,
	.close = tree_close,
};
