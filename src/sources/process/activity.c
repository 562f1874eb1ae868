#include "config.h"

#include "sources/process/activity.h"

#include "base/clock.h"
#include "base/file.h"

#include <stdlib.h>
#include <unistd.h>

#define LONGEST_WORDS 2000
#define MOST_POINTS 24
/* A process that has used less is unlikely to be listed, and reading its words can be put off. */
#define NOTABLE_CPU (10 * MILLISECOND)
#define FEW_PROCESSES 64
#define MOST_STAGES 64

static void find_pipeline(const struct tree *tree, struct process *process)
{
	struct process_activity *activity = &process->activity;
	uint64_t input = process_own_pipe(process, STDIN_FILENO);
	const struct process *other;

	activity->output = process_own_pipe(process, STDOUT_FILENO);
	activity->pipeline = activity->output ? activity->output : input;
	tree_for_each(tree, other)
		if (input && other->activity.output == input &&
		    other->stat.parent == process->stat.parent)
			activity->pipeline = other->activity.pipeline;
}

void activity_read_words(struct tree *tree, struct process *process)
{
	struct process_activity *activity = &process->activity;
	struct buf *text = &tree->reader.text;

	if (activity->words_layout == process->stat.layout + 1 || !process_has_memory(process) ||
	    (tree->count > FEW_PROCESSES && process->cpu_ns < NOTABLE_CPU) ||
	    file_read(text, "/proc/%d/cmdline", process->live_thread) < 0 || text->len == 0)
		return;
	activity->words_layout = process->stat.layout + 1;
	find_pipeline(tree, process);
	/* A server that rewrites its title pads it with NULs. */
	while (text->len > 1 && text->data[text->len - 1] == '\0')
		text->len--;
	if (text->len > LONGEST_WORDS) {
		buf_truncate(text, LONGEST_WORDS);
		buf_puts(text, "...");
	}
	for (size_t i = 0; i < text->len; i++)
		if (text->data[i] == '\0')
			text->data[i] = WORD_SEPARATOR;
	free(activity->words);
	activity->words = strndup(text->data, text->len);
}

/* /proc/PID/io includes the children that it has waited for, and a thread's file does not. */
static void read_own_io(struct tree *tree, struct process *process)
{
	struct process_activity *activity = &process->activity;
	struct buf *text = &tree->reader.text;

	if (process->stat.children.minor_faults == 0) {
		activity->own_io = process->io;
		activity->has_own_io = !process->io_unreadable;
		return;
	}
	activity->has_own_io =
		process->stat.threads == 1 &&
		file_read_kernel(text, "/proc/%d/task/%d/io", process->pid, process->pid) == 0 &&
		proc_parse_io(text->data, &activity->own_io);
}

/* Returns the seconds for which one of its threads surely was runnable. */
static double add_waits(struct process *process, double span)
{
	struct process_activity *activity = &process->activity;
	int64_t runnable_ns = process->cpu_ns + process->core_wait_ns;
	double runnable = to_seconds(runnable_ns - activity->runnable_ns);
	/* The kernel counts a wait for a core only at its end, and stolen time not at all. */
	bool never_blocked = process->stat.state == 'R' && activity->was_runnable &&
			     process->status.voluntary_switches == activity->voluntary_switches;

	activity->runnable_ns = runnable_ns;
	activity->was_runnable = process->stat.state == 'R';
	activity->voluntary_switches = process->status.voluntary_switches;
	double idle = never_blocked ? 0 : MAX(span - runnable, 0);
	if (activity->runnable == 0 && activity->blocked.awaits != AWAITS_NOTHING)
		activity->last_wait = activity->blocked;
	const struct blocked *wait = &activity->last_wait;
	activity->unexplained_s += idle;
	activity->last_active_s = span - idle;
	activity->last_piped_s = 0;
	if (wait->awaits != AWAITS_NOTHING) {
		if (wait->awaits != AWAITS_CHILD)
			activity->waits.seconds[wait->cause] += activity->unexplained_s;
		else
			activity->last_active_s = span;
		activity->unexplained_s = 0;
		if (wait->cause == WAIT_PIPE && wait->awaits == AWAITS_JOB)
			activity->last_piped_s = idle;
	}
	return never_blocked ? span : runnable / (double)MAX(process->stat.threads, 1);
}

/* A stage holds up the others for as long as it or its children work while one waits on a pipe. */
static void add_holdups(struct tree *tree)
{
	struct process *stages[MOST_STAGES], *process;
	size_t count = 0;

	tree_for_each(tree, process)
		if (process->activity.pipeline && process_is_running(process) &&
		    count < MOST_STAGES)
			stages[count++] = process;
	for (size_t i = 0; i < count; i++) {
		struct process_activity *activity = &stages[i]->activity;
		double longest = 0;
		/* tee is there to wait. */
		for (size_t k = 0; k < count; k++)
			if (k != i && stages[k]->activity.pipeline == activity->pipeline &&
			    stages[k]->stat.parent == stages[i]->stat.parent &&
			    !same(stages[k]->stat.name, "tee"))
				longest = MAX(longest, stages[k]->activity.last_piped_s);
		activity->holdup_s += MIN(activity->last_active_s, longest);
	}
}

/* Its part of the pages that it shares, as far as that is known. */
static double memory_of(const struct process *process)
{
	const struct process_memory *own = &process->memory;

	return (double)(own->of[PAGES_ANONYMOUS].share + own->of[PAGES_FILE].share);
}

static void add_to_history(struct tree_monitor *monitor, struct process *process, double time_s)
{
	struct process_activity *activity = &process->activity;
	double cpu_s = to_seconds(process->cpu_ns - process->cpu_ns_listed);
	struct history *history = &activity->history;
	double before = history_last(history).cpu_s;

	program_histories_add(&monitor->programs, process->stat.name, MAX(cpu_s - before, 0),
			      memory_of(process));
	history_add(history, (struct history_point){ time_s, cpu_s, memory_of(process) },
		    monitor->tree.count > FEW_PROCESSES ? MOST_POINTS / 4 : MOST_POINTS);
}

double activity_update(struct tree_monitor *monitor, int64_t last, int64_t now)
{
	struct tree *tree = &monitor->tree;
	double least_busy = 0, time_s = to_seconds(now - monitor->job->start);
	struct process *process;

	tree_for_each(tree, process) {
		if (!process_is_running(process))
			continue;
		bool has_run =
			process->cpu_ns + process->core_wait_ns != process->activity.runnable_ns;
		int64_t since = process->pid == monitor->job->command
					? last
					: MAX(last, process->first_seen);
		if (process->predates_attach && !process->activity.is_observed)
			process->activity.runnable_ns = process->cpu_ns_listed;
		process->activity.is_observed = true;
		double busy = add_waits(process, to_seconds(MAX(now - since, 0)));
		least_busy = MAX(least_busy, busy);
		if (monitor->several || monitor->job->plan->needs & NEED_PROCESSES)
			activity_read_words(tree, process);
		if (has_run && monitor->job->plan->needs & NEED_PROCESSES)
			read_own_io(tree, process);
		if (monitor->keeps_histories)
			add_to_history(monitor, process, time_s);
	}
	if (monitor->keeps_histories)
		program_histories_mark(&monitor->programs, time_s);
	add_holdups(tree);
	return least_busy;
}

void activity_take(struct process *process, struct process_cost *cost)
{
	struct process_activity *activity = &process->activity;
	bool has_reaped = process->stat.children.minor_faults > 0;
	const struct proc_io *io = has_reaped ? &activity->own_io : &process->io;

	if (has_reaped ? activity->has_own_io : process->status.virtual_peak > 0 || io->read > 0) {
		cost->read_bytes =
			process->io_unreadable && io->read == 0 ? UNMEASURED : (double)io->read;
		cost->written_bytes =
			process->io_unreadable && io->read == 0 ? UNMEASURED : (double)io->written;
	}
	if (activity->is_observed) {
		cost->waits = activity->waits;
		cost->holdup_s = activity->pipeline ? activity->holdup_s : UNMEASURED;
	}
	/* Those of a fork that ran another program unseen are its parent's. */
	if (same(cost->name, process->stat.name) && activity->words_layout)
		cost->command = activity->words;
	else
		free(activity->words);
	cost->history = activity->history;
	if (cost->history.count > 0)
		history_add(&cost->history,
			    (struct history_point){
				    MAX(cost->end_s, history_last(&cost->history).time_s),
				    cost->cpu_s, memory_of(process) },
			    MOST_POINTS);
	*activity = (struct process_activity){ .runnable_ns = activity->runnable_ns,
					       .blocked = activity->blocked };
}
