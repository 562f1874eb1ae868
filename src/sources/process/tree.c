#include "config.h"

#include "sources/process/tree.h"

#include "base/clock.h"

#include <stdlib.h>
#include <unistd.h>

#define FEWEST_SLOTS 16

/* A process with more threads than this has them read less often, the more it has. */
#define FEW_THREADS 16
#define SCAN_INTERVAL_PER_THREAD (10 * MILLISECOND)
#define MOST_PIDS_TRIED 4096
/* In a larger tree, trying each new pid costs less than asking each process for its children. */
#define FEW_PROCESSES 32

static uint32_t *slot_for(const struct tree *tree, pid_t pid)
{
	size_t mask = tree->slot_count - 1, at = (uint32_t)pid * 2654435761U & mask;

	while (tree->slots[at] && tree->processes[tree->slots[at] - 1].pid != pid)
		at = (at + 1) & mask;
	return &tree->slots[at];
}

struct process *tree_find(const struct tree *tree, pid_t pid)
{
	uint32_t slot = tree->slots ? *slot_for(tree, pid) : 0;
	return slot ? &tree->processes[slot - 1] : NULL;
}

static void fill_slots(struct tree *tree)
{
	memset(tree->slots, 0, tree->slot_count * sizeof(*tree->slots));
	for (size_t i = 0; i < tree->count; i++)
		*slot_for(tree, tree->processes[i].pid) = i + 1;
}

static bool make_room(struct tree *tree)
{
	struct process *processes = array_grow(tree->processes, tree->count, sizeof(*processes));

	if (!processes)
		return false;
	tree->processes = processes;
	if (2 * tree->count < tree->slot_count)
		return true;

	size_t slot_count = MAX(2 * tree->slot_count, FEWEST_SLOTS);
	uint32_t *slots = realloc(tree->slots, slot_count * sizeof(*slots));
	if (!slots)
		return false;
	tree->slots = slots;
	tree->slot_count = slot_count;
	fill_slots(tree);
	return true;
}

void tree_add(struct tree *tree, pid_t pid)
{
	if (!make_room(tree)) {
		tree->has_unreadable = true;
		return;
	}
	tree->processes[tree->count++].pid = pid;
	*slot_for(tree, pid) = tree->count;
}

static void drop_gone(struct tree *tree)
{
	struct process *process;
	size_t count = 0;

	/* Their children have a new parent, without having run. */
	tree_for_each(tree, process) {
		const struct process *parent = tree_find(tree, process->stat.parent);
		process->stale |= parent && parent->presence == PROCESS_GONE;
	}
	tree_for_each(tree, process) {
		if (process->presence == PROCESS_GONE)
			process_free(process);
		else
			tree->processes[count++] = *process;
	}
	tree->count = count;
	fill_slots(tree);
}

static void add_children(struct tree *tree, pid_t parent, struct proc_files *files)
{
	tree->children.count = 0;
	proc_list_children(&tree->reader, files, parent, &tree->threads, &tree->children);
	for (size_t i = 0; i < tree->children.count; i++) {
		pid_t pid = tree->children.pids[i];
		bool is_timem = !tree->subreaper && pid == getpid();
		if (!tree_find(tree, pid) && !is_timem && !excluded_pids_has(tree->excluded, pid))
			tree_add(tree, pid);
	}
}

/*
 * Tries each pid given out lately, at a cost that does not depend on the job's threads. Each is
 * tried twice, since a fork takes its pid before it shows in /proc. False if they are too many.
 */
static bool add_new_pids(struct tree *tree)
{
	pid_t first = tree->last_pids[1], last = proc_last_pid(&tree->reader);
	struct proc_stat stat;
	clockid_t clock;

	tree->last_pids[1] = tree->last_pids[0];
	tree->last_pids[0] = last;
	if (first == 0 || last < first || last - first > MOST_PIDS_TRIED)
		return false;
	for (pid_t pid = first + 1; pid <= last; pid++) {
		/* Only a process has such a clock, and not a thread. */
		if (tree_find(tree, pid) || clock_getcpuclockid(pid, &clock) != 0 ||
		    pid == getpid() || !proc_read_stat(&tree->reader, pid, &stat))
			continue;
		const struct process *parent = tree_find(tree, stat.parent);
		if (parent && parent->presence != PROCESS_GONE && !parent->reaped)
			tree_add(tree, pid);
	}
	return true;
}

static bool is_thread_scan_due(struct tree *tree, struct process *process, int64_t now)
{
	if (process->stat.threads <= FEW_THREADS)
		return true;
	if (tree->tried_new_pids && now < process->next_thread_scan)
		return false;
	process->next_thread_scan =
		now + MIN((int64_t)process->stat.threads * SCAN_INTERVAL_PER_THREAD,
			  (now - process->first_seen) / 4);
	return true;
}

static bool may_have_new_children(const struct tree *tree, const struct process *process)
{
	/* A full scan of /proc came before this process was read, and may have missed a fork. */
	if (process->presence != PROCESS_IDLE || tree->reader.method != CHILDREN_BY_FILES)
		return true;
	if (tree->tried_new_pids && tree->depth == SCAN_LIGHT)
		return false;
	/* Without running, it can gain only the orphans of its descendants. */
	return process->has_run || process->has_had_children;
}

static void visit(struct tree *tree, size_t index, int64_t now)
{
	struct process *process = &tree->processes[index];
	pid_t pid = process->pid;

	process_read(tree, process, now);
	tree->changed |= process->presence == PROCESS_NEW || process->presence == PROCESS_GONE;
	if (!process->known || process->presence == PROCESS_GONE)
		return;

	struct process *parent = tree_find(tree, process->stat.parent);
	if (parent)
		parent->has_had_children = true;
	/* In state X it is being waited for, and the count may include it already. */
	if (parent && process->stat.state != 'X')
		process->parents_child_faults = parent->stat.children.minor_faults;
	tree->has_many_threads |= process->stat.threads > FEW_THREADS;
	if (!may_have_new_children(tree, process) || !is_thread_scan_due(tree, process, now))
		return;
	proc_list_threads(pid, process->stat.threads, &tree->threads);
	if (process->presence != PROCESS_IDLE)
		process_read_threads(tree, process);
	add_children(tree, pid, &process->files);
}

void tree_scan(struct tree *tree, enum scan_depth depth, int64_t now)
{
	size_t index = 0;

	if (tree->changed && tree->count > 0)
		drop_gone(tree);
	tree->changed = false;
	tree->depth = depth;
	if (!tree->no_children_left)
		proc_reader_refresh(&tree->reader);
	tree->tried_new_pids =
		(tree->has_many_threads || tree->count > FEW_PROCESSES) && add_new_pids(tree);
	tree->has_many_threads = false;
	/* The kernel may take pages from an idle process, so each is read again in its turn. */
	if (tree->count > 1)
		tree->processes[tree->next_refresh++ % tree->count].stale = true;

	for (; index < tree->count; index++)
		visit(tree, index, now);
	/* Last, so as to find those that were orphaned during the scan. */
	if (tree->subreaper && !tree->no_children_left) {
		proc_list_threads(tree->subreaper, 1, &tree->threads);
		add_children(tree, tree->subreaper, &tree->subreaper_files);
	}
	for (; index < tree->count; index++)
		visit(tree, index, now);
}

int64_t tree_cpu_ahead(struct tree *tree)
{
	struct process *process;
	int64_t sum = 0;

	tree_for_each(tree, process) {
		if (!process_is_running(process))
			continue;
		int64_t ahead = process_read_cpu(process) - process->cpu_ns;
		process->cpu_ns_ahead = MAX(process->cpu_ns_ahead, ahead);
		sum += process->cpu_ns_ahead;
	}
	return sum;
}

void tree_read_zombie(struct tree *tree, struct process *process, int64_t now)
{
	process_read_zombie(tree, process, now);
	proc_list_threads(process->pid, 1, &tree->threads);
	process_read_threads(tree, process);
	process->reaped = true;
}

void tree_free(struct tree *tree)
{
	struct process *process;

	tree_for_each(tree, process)
		process_free(process);
	proc_files_close(&tree->subreaper_files);
	free(tree->processes);
	free(tree->slots);
	proc_reader_free(&tree->reader);
	pid_list_free(&tree->threads);
	pid_list_free(&tree->children);
}
