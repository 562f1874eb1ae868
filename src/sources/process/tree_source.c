/* The running processes: their memory and number, and the use that no wait will report. */
#include "config.h"

#include "base/clock.h"
#include "sources/process/tree_monitor.h"
#include "sources/sources.h"

#include <stdlib.h>
#include <unistd.h>

/* Survivors may keep forking, so the last scans need not settle. */
#define MOST_FINAL_SCANS 4
/* A process in mid-exit is waited for this long, since its exact figures are moments away. */
#define EXIT_TIMEOUT (200 * MILLISECOND)
#define EXIT_POLL_US 500
#define BRIEFEST_RUN (5 * MILLISECOND)

struct tree_state {
	struct tree_monitor monitor;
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
	state->task_clock.fd = -1;
	tree_monitor_init(&state->monitor, job);
	return SOURCE_READY;
}

static void tree_before_start(void *opaque, struct job *job)
{
	struct tree_state *state = opaque;

	if (job->tree_is_sampled && !job->plan->attach)
		task_clock_open(&state->task_clock);
}

static void tree_started(void *opaque, struct job *job)
{
	struct tree_state *state = opaque;

	if (!job->tree_is_sampled)
		return;
	tree_monitor_begin(&state->monitor, job);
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

static void observe_peaks(const struct tree_monitor *monitor, struct record *record, uint64_t level)
{
	record_observe(record, METRIC_PEAK_MEMORY, (double)level);
	record_observe(record, METRIC_PEAK_PROCESSES, (double)MAX(monitor->processes, 1));
	record_observe(record, METRIC_PEAK_THREADS, (double)MAX(monitor->threads, 1));
}

static void set_levels(const struct tree_monitor *monitor, struct row *row, uint64_t level)
{
	row->value[COLUMN_MEMORY] = (double)level;
	row->value[COLUMN_VIRTUAL] = (double)monitor->memory.virtual_size;
	row->value[COLUMN_PROCESSES] = (double)monitor->processes;
	row->value[COLUMN_THREADS] = (double)monitor->threads;
}

static void tree_sample(void *opaque, struct job *job, struct sample *sample)
{
	struct tree_state *state = opaque;
	struct tree_monitor *monitor = &state->monitor;
	int64_t spent_before = monitor->spent_on_recounts;
	double metrics[METRIC_COUNT];

	if (!job->tree_is_sampled)
		return;
	if (clock_now() - job->start > BRIEFEST_RUN)
		task_clock_mark(&state->task_clock);
	uint64_t level = tree_monitor_sample(monitor, job);
	observe_peaks(monitor, job->record, level);
	set_levels(monitor, &sample->row, level);
	current_totals(monitor, job, metrics);
	row_set_totals(&sample->row, metrics);
	sample->several |= monitor->several;
	sample->changed = monitor->changed;
	sample->own_budget_ns += monitor->spent_on_recounts - spent_before;
}

static void tree_check(void *opaque, struct job *job, bool *wanted)
{
	struct tree_state *state = opaque;
	*wanted |= job->tree_is_sampled && tree_quick_check(&state->monitor.tree);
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
		tree_monitor_add_cost(job, process);
		free(process->threads);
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
		tree_monitor_scan(monitor, job);
		if (may_survive && has_exiting_process(&monitor->tree) && clock_now() < deadline)
			usleep(EXIT_POLL_US);
		else if (!may_survive || !monitor->tree.changed || round >= MOST_FINAL_SCANS)
			return true;
	}
}

static void finish_peaks(struct tree_state *state, struct record *record)
{
	const struct tree_monitor *monitor = &state->monitor;
	uint64_t largest = record_whole(record, METRIC_MAX_RSS, 1);

	state->last_level = MAX(monitor->memory.steady, monitor->memory.spike);
	/* A lone process's peak that no sample saw can only have come after the last one. */
	if (!monitor->several && largest > monitor->peak && sizes_differ(monitor->peak, largest))
		state->last_level = largest;
	observe_peaks(monitor, record, MAX(state->last_level, largest));
	if (monitor->saw_running)
		record_observe(record, METRIC_PEAK_VIRTUAL, (double)monitor->virtual_peak);
}

static void tree_finish(void *opaque, struct job *job)
{
	struct tree_state *state = opaque;
	struct tree_monitor *monitor = &state->monitor;
	struct record *record = job->record;
	const struct process *process;

	if (scan_survivors(monitor, job)) {
		current_totals(monitor, job, record->metrics);
		record_observe(record, METRIC_MAX_RSS, (double)monitor->memory.largest);
	}
	tree_for_each(&monitor->tree, process)
		if (process->presence != PROCESS_GONE)
			tree_monitor_add_cost(job, process);
	costs_sort(&record->costs);
	if (job->tree_is_sampled)
		finish_peaks(state, record);
	tree_finalize(monitor, job, &state->task_clock);
	record_derive(record);
	if (!job->tree_is_sampled && job->plan->needs & NEED_TREE)
		record_explain(record, NEED_TREE,
			       job->plan->sampling ? REASON_NO_PROC : REASON_TURNED_OFF,
			       job->plan->sampling ? "needs the /proc of this pid namespace"
						   : "sampling is turned off");
}

static void tree_last_sample(void *opaque, struct job *job, struct sample *sample)
{
	const struct tree_state *state = opaque;

	if (job->tree_is_sampled)
		set_levels(&state->monitor, &sample->row, state->last_level);
}

static void tree_close(void *opaque, struct job *job UNUSED)
{
	struct tree_state *state = opaque;

	if (state->task_clock.fd >= 0)
		close(state->task_clock.fd);
	tree_free(&state->monitor.tree);
}

const struct source tree_source = {
	.name = "tree",
	.serves = NEED_USAGE | NEED_TREE,
	.state_size = sizeof(struct tree_state),
	.open = tree_open,
	.before_start = tree_before_start,
	.started = tree_started,
	.sample = tree_sample,
	.quick_check = tree_check,
	.before_reap = tree_before_reap,
	.after_reap = tree_after_reap,
	.finish = tree_finish,
	.last_sample = tree_last_sample,
	.close = tree_close,
};
