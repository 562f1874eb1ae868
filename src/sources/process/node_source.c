/*
 * The memory of all the ranks of a node, as of one tree. One rank at a time watches it, and when
 * its command ends, another takes over.
 */
#include "config.h"

#include "base/clock.h"
#include "job/node_roster.h"
#include "sources/process/memory_watch.h"
#include "sources/sources.h"

#include <unistd.h>

struct node_state {
	struct node_roster *roster;
	struct pid_list listed; /* by this rank */
	bool is_incomplete;

	bool is_watching;
	int64_t since;
	double reaped[METRIC_COUNT]; /* the faults of processes that ended before any scan */
	struct tree_monitor monitor;
	struct memory_watch watch;
};

static enum source_opening node_open(void *opaque, struct job *job, struct error *err UNUSED)
{
	struct node_state *state = opaque;

	state->roster = job->plan->node_roster;
	return state->roster && job->tree_is_sampled ? SOURCE_READY : SOURCE_IDLE;
}

static void list(struct node_state *state, pid_t pid)
{
	struct proc_stat stat;

	if (proc_read_stat_once(pid, &stat))
		state->is_incomplete |= !node_roster_add(state->roster, pid, &stat);
}

static void list_once(struct node_state *state, pid_t pid)
{
	for (size_t i = 0; i < state->listed.count; i++)
		if (state->listed.pids[i] == pid)
			return;
	pid_list_add(&state->listed, pid);
	list(state, pid);
}

/* The watcher finds descendants by itself, but not those that were orphaned first. */
static void list_orphans(struct node_state *state, const struct job *job)
{
	const struct tree *own = tree_source_tree(job);
	const struct process *process;

	tree_for_each(own, process)
		if (process->stat.parent == own->subreaper && process_is_running(process))
			list_once(state, process->pid);
}

static void add_root(struct tree *tree, const struct roster_entry *entry)
{
	struct proc_stat stat;

	if (!tree_find(tree, entry->pid) && proc_read_stat_once(entry->pid, &stat) &&
	    stat.start_ticks == entry->stat.start_ticks)
		tree_add(tree, entry->pid);
}

/* Its last page faults bound what it took after the last scan. */
static void end_root(struct node_state *state, const struct roster_entry *entry)
{
	struct process *process = tree_find(&state->monitor.tree, entry->pid);
	const struct proc_stat *stat = &entry->stat;

	if (!process || !process->known) {
		state->reaped[METRIC_MINOR_FAULTS] +=
			(double)(stat->own.minor_faults + stat->children.minor_faults);
	} else if (process->stat.start_ticks == stat->start_ticks) {
		process->stat.own = stat->own;
		process->stat.children = stat->children;
	}
}

static void read_roster(struct node_state *state)
{
	struct roster_entry entry;

	while (node_roster_read(state->roster, &entry)) {
		if (proc_is_alive(&entry.stat))
			add_root(&state->monitor.tree, &entry);
		else
			end_root(state, &entry);
	}
}

static void take_over(struct node_state *state, const struct job *job)
{
	struct tree_monitor *monitor = &state->monitor;
	struct node_roster *roster = state->roster;
	struct roster_entry entry;

	state->is_watching = true;
	tree_monitor_init(monitor, job);
	monitor->reaped = state->reaped;
	monitor->lists_costs = monitor->keeps_histories = monitor->tree.reads_waits = false;
	monitor->tree.subreaper = 0;
	monitor->several = true;
	while (node_roster_read(roster, &entry))
		continue;
	for (size_t i = 0; i < roster->count; i++)
		add_root(&monitor->tree, &roster->living[i]);
	/* What came before is another rank's to report. */
	bool is_first = roster->next == sizeof(entry);
	state->since = is_first ? job->start : clock_now();
	tree_monitor_begin(monitor, state->since, !is_first);
	memory_watch_init(&state->watch, monitor);
	state->watch.due = state->since;
}

static void node_started(void *opaque, struct job *job)
{
	struct node_state *state = opaque;

	list_once(state, job->command);
	if (node_roster_lock(state->roster))
		take_over(state, job);
}

/* Returns true if this rank is the one that watches. */
static bool update(struct node_state *state, const struct job *job)
{
	list_orphans(state, job);
	if (!state->is_watching && node_roster_lock(state->roster))
		take_over(state, job);
	if (state->is_watching)
		read_roster(state);
	return state->is_watching;
}

static void node_sample(void *opaque, struct job *job, struct sample *sample UNUSED)
{
	struct node_state *state = opaque;

	if (job->plan->sample_interval && update(state, job))
		memory_watch_scan(&state->watch, SCAN_FULL);
}

static void node_check(void *opaque, struct job *job, struct check *check)
{
	struct node_state *state = opaque;

	if (!update(state, job))
		return;
	if (clock_now() >= state->watch.due)
		memory_watch_check(&state->watch);
	check->due = MIN(check->due, state->watch.due);
}

static void node_before_reap(void *opaque, struct job *job UNUSED, pid_t pid)
{
	struct node_state *state = opaque;

	for (size_t i = 0; i < state->listed.count; i++) {
		if (state->listed.pids[i] == pid) {
			state->listed.pids[i] = state->listed.pids[--state->listed.count];
			list(state, pid);
		}
	}
}

static void record_watch(struct node_state *state, struct job *job)
{
	struct node_memory *memory = &job->record->node_memory;
	struct machine_memory before = machine_memory_read(&state->monitor.memory.machine);
	struct record all;

	read_roster(state);
	tree_monitor_scan(&state->monitor, SCAN_LIGHT, &before);
	record_init(&all);
	tree_memory_record(&state->monitor.memory, &(struct memory_ending){ .time = job->end },
			   &all);
	if (measured(all.metrics[METRIC_MEAN_MEMORY])) {
		memory->watched_s = to_seconds(MAX(job->end - state->since, 1));
		memory->peak_memory_bytes = all.metrics[METRIC_PEAK_MEMORY];
		memory->peak_memory_upper_bytes = all.metrics[METRIC_PEAK_MEMORY_UPPER];
		memory->peak_needed_bytes = all.metrics[METRIC_PEAK_NEEDED];
		memory->mean_memory_bytes = all.metrics[METRIC_MEAN_MEMORY];
		memory->peak_swap_bytes = all.metrics[METRIC_PEAK_SWAP];
		record_copy_notes(job->record, &all, false);
	}
	record_free(&all);
}

static void node_finish(void *opaque, struct job *job)
{
	struct node_state *state = opaque;

	job->record->node_memory.roster = state->is_incomplete ? UNMEASURED : state->roster->id;
	if (state->is_watching)
		record_watch(state, job);
}

static void node_close(void *opaque, struct job *job UNUSED)
{
	struct node_state *state = opaque;

	if (state->is_watching) {
		node_roster_unlock(state->roster);
		tree_monitor_free(&state->monitor);
	}
	pid_list_free(&state->listed);
}

const struct source node_source = {
	.name = "node",
	.serves = NEED_TREE,
	.state_size = sizeof(struct node_state),
	.open = node_open,
	.started = node_started,
	.sample = node_sample,
	.check = node_check,
	.before_reap = node_before_reap,
	.finish = node_finish,
	.close = node_close,
};
