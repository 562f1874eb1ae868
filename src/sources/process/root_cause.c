#include "config.h"

#include "sources/process/root_cause.h"

#include "base/file.h"

/* At one time. A process beyond that is taken to wait for what it did before. */
#define MOST_THREADS_READ 128

/* Of two causes, the likelier to hold a job up has the higher. One that is unsure is below all. */
static int weight_of(struct blocked blocked)
{
	static const int sure[WAIT_CAUSES] = {
		[WAIT_STOPPED] = 19, [WAIT_STORAGE] = 18,  [WAIT_LOCK] = 17,
		[WAIT_SOCKET] = 16,  [WAIT_TERMINAL] = 15, [WAIT_PIPE] = 14,
		[WAIT_SLEEP] = 13,   [WAIT_POLL] = 12,     [WAIT_OTHER] = 11,
	};
	static const int unsure[WAIT_CAUSES] = {
		[WAIT_PIPE] = 6,  [WAIT_SOCKET] = 5, [WAIT_POLL] = 4,
		[WAIT_SLEEP] = 3, [WAIT_LOCK] = 2,   [WAIT_OTHER] = 1,
	};

	return blocked.awaits == AWAITS_OUTSIDE  ? sure[blocked.cause]
	       : blocked.awaits == AWAITS_UNSURE ? unsure[blocked.cause]
						 : 0;
}

static struct blocked weightier(struct blocked a, struct blocked b)
{
	return weight_of(b) > weight_of(a) ? b : a;
}

/* It has ended, if its stat has gone. */
static char state_of(struct tree *tree, pid_t pid, pid_t thread)
{
	struct buf *text = &tree->reader.text;
	struct proc_stat stat;

	if (file_read_kernel(text, "/proc/%d/task/%d/stat", pid, thread) < 0 ||
	    !proc_parse_stat(text->data, &stat))
		return 'X';
	return stat.state;
}

/* The main thread speaks for the process, unless it waits for the others. Returns the reads made.
 */
static size_t read_threads(struct tree *tree, struct process *process)
{
	struct process_activity *activity = &process->activity;
	struct blocked main = blocked_read(tree, process, process->pid, process->stat.state);
	bool is_unknown = main.awaits == AWAITS_OUTSIDE && main.cause == WAIT_OTHER;
	struct blocked others = { AWAITS_JOB, .cause = WAIT_OTHER };
	size_t count = 1;

	/* It has woken since the scan, or ended. */
	if (is_unknown && process->stat.threads == 1 &&
	    process_read_cpu(process) != process->cpu_ns)
		main.awaits = AWAITS_NOTHING;
	activity->read_at_cpu_ns = process->cpu_ns;
	activity->runnable = main.awaits == AWAITS_NOTHING;
	if (process->stat.threads > 1)
		proc_list_threads(process->pid, process->stat.threads, &tree->threads);
	for (size_t i = 0; process->stat.threads > 1 && i < tree->threads.count; i++) {
		pid_t thread = tree->threads.pids[i];
		if (thread == process->pid)
			continue;
		char state = state_of(tree, process->pid, thread);
		count++;
		if (state != 'R' && activity->runnable > 0)
			continue;
		struct blocked blocked = blocked_read(tree, process, thread, state);
		activity->runnable += blocked.awaits == AWAITS_NOTHING;
		others = weightier(others, blocked);
	}
	/* A thread that only keeps time does not hide the main one's wait for a local peer. */
	bool has_peer = main.awaits == AWAITS_UNSURE &&
			(main.cause == WAIT_SOCKET || main.cause == WAIT_PIPE);
	activity->blocked = activity->root =
		main.awaits == AWAITS_OUTSIDE || (has_peer && others.cause == WAIT_SLEEP)
			? main
			: weightier(main, others);
	if (main.awaits == AWAITS_CHILD && process->has_had_children)
		activity->blocked = main;
	return process->stat.state == 'R' ? count - 1 : count;
}

static void read_processes(struct tree *tree, size_t *next_process)
{
	size_t reads = 0, first = *next_process;

	for (size_t i = 0; i < tree->count; i++) {
		size_t index = (first + i) % tree->count;
		struct process *process = &tree->processes[index];
		struct process_activity *activity = &process->activity;
		if (!process_is_running(process)) {
			activity->runnable = 0;
		} else if (activity->read_at_cpu_ns == process->cpu_ns && activity->runnable == 0 &&
			   process->stat.state != 'R' && process->cpu_ns > 0) {
			continue;
		} else if (reads < MOST_THREADS_READ) {
			reads += read_threads(tree, process);
			*next_process = index + 1;
		} else {
			activity->runnable = process->stat.state == 'R';
		}
	}
}

struct job_state job_state_read(struct tree *tree, pid_t command, size_t *next_process)
{
	struct blocked followed = { AWAITS_JOB, .cause = WAIT_OTHER }, any = followed;
	struct job_state state = { 0 };
	struct process *process;
	bool leads_anywhere = false;

	read_processes(tree, next_process);
	tree_for_each(tree, process) {
		struct process_activity *activity = &process->activity;
		const struct process *parent = tree_find(tree, process->stat.parent);
		const struct blocked *above = parent ? &parent->activity.blocked : NULL;
		activity->is_awaited =
			process->pid == command ||
			(above && parent->activity.is_awaited && above->awaits == AWAITS_CHILD &&
			 (above->child == 0 || above->child == process->pid));
		state.runnable += activity->runnable;
		if (!process_is_running(process))
			continue;
		any = weightier(any, activity->root);
		if (!activity->is_awaited)
			continue;
		followed = weightier(followed, activity->blocked);
		leads_anywhere |= activity->blocked.awaits == AWAITS_JOB;
	}
	if (leads_anywhere || followed.awaits != AWAITS_OUTSIDE)
		followed = any;
	/* WAIT_CAUSES: each waits for another, so the scan has missed the one that can run, or none
	 * ever will. */
	state.cause = weight_of(followed) > 0 ? followed.cause : WAIT_CAUSES;
	return state;
}
