#include "config.h"

#include "sources/process/unreaped_usage.h"

#include "base/clock.h"

#include <unistd.h>

/* Rounding, between the kernel's several ways of telling CPU time, stays below this. */
#define ROUNDING_S 0.002

bool unreaped_sums(enum metric metric)
{
	return metric_info[metric].needs & NEED_USAGE && metric_info[metric].over_time == FOLD_SUM;
}

/* Its own use, and that of the children it has waited for. */
static void add_process(struct usage *usage, const struct process *process)
{
	const struct proc_use *own = &process->stat.own, *children = &process->stat.children;
	double tick_s = 1.0 / (double)sysconf(_SC_CLK_TCK), cpu_s = to_seconds(process->cpu_ns);
	double sys_s =
		own->sys_ticks ? cpu_s * own->sys_ticks / (own->user_ticks + own->sys_ticks) : 0;

	usage->of[METRIC_USER] += cpu_s - sys_s + children->user_ticks * tick_s;
	usage->of[METRIC_SYS] += sys_s + children->sys_ticks * tick_s;
	usage->of[METRIC_MAJOR_FAULTS] += own->major_faults + children->major_faults;
	usage->of[METRIC_MINOR_FAULTS] += own->minor_faults + children->minor_faults;
	usage->of[METRIC_VOLUNTARY_SWITCHES] += process->status.voluntary_switches;
	usage->of[METRIC_INVOLUNTARY_SWITCHES] += process->status.involuntary_switches;
	usage->of[METRIC_READ] += process->io.read;
	usage->of[METRIC_WRITTEN] += process->io.written;
	usage->of[METRIC_DISK_READ] += process->io.disk_read;
	usage->of[METRIC_DISK_WRITTEN] += process->io.disk_written;
}

/* A wait adds the child's faults to the parent's count of its children's, exactly. */
static bool shows_wait(const struct proc_stat *parent, const struct process *child)
{
	uint64_t rise = excess(parent->children.minor_faults, child->parents_child_faults);
	uint64_t faults = child->stat.own.minor_faults + child->stat.children.minor_faults;

	return rise >= faults && (rise > 0 || !parent->ignores_children);
}

static bool went_unwaited(struct tree *tree, const struct process *child)
{
	struct process *parent = tree_find(tree, child->stat.parent);
	struct proc_stat again;

	/* With --pid, whatever a parent outside the tree collects is lost to it. */
	if (!parent || !parent->known)
		return !tree->subreaper;
	/* Of a parent that has ended too, a rank's timem may have given the last figures. */
	if (shows_wait(&parent->stat, child))
		return false;
	if (!parent->reaped && (parent->presence == PROCESS_GONE || !proc_is_alive(&parent->stat)))
		return parent->unwaited || parent->discards_children;
	/* The parent was read before the child, and may have waited in between. */
	if (!parent->reaped &&
	    (!proc_read_stat(&tree->reader, parent->pid, &again) || !proc_is_alive(&again)))
		return parent->discards_children;
	if (!parent->reaped && shows_wait(&again, child))
		return false;
	parent->discards_children = true;
	return true;
}

void unreaped_add_ended(struct unreaped_usage *unreaped, const struct process *process)
{
	unreaped->ended_own_cpu_s += to_seconds(process->cpu_ns);
	unreaped->ended_own_faults += process->stat.own.minor_faults;
}

static void count_unseen_faults(struct unreaped_usage *unreaped, const struct tree *tree,
				const struct usage *now)
{
	const struct process *process;
	uint64_t seen = unreaped->ended_own_faults, before = unreaped->unseen_faults;

	tree_for_each(tree, process)
		if (process->presence != PROCESS_GONE)
			seen += process->stat.own.minor_faults;
	double all = now->of[METRIC_MINOR_FAULTS] + unreaped->baseline.of[METRIC_MINOR_FAULTS];
	unreaped->unseen_faults = MAX(before, excess((uint64_t)all, seen));
	unreaped->fresh_unseen_faults = unreaped->unseen_faults - before;
}

static void account_for_gone(struct unreaped_usage *unreaped, struct tree *tree)
{
	struct process *process;

	tree_for_each(tree, process) {
		unreaped->saw_unwaited |= process->stat.ignores_children;
		if (process->presence != PROCESS_GONE || !process->known)
			continue;
		unreaped_add_ended(unreaped, process);
		process->unwaited = !process->reaped && went_unwaited(tree, process);
		if (process->unwaited) {
			add_process(&unreaped->unwaited, process);
			unreaped->saw_unwaited = true;
		}
	}
}

/* Returns the CPU time that the present processes have used themselves. */
static double add_present(struct usage *usage, const struct tree *tree)
{
	const struct process *process;
	double own_cpu_s = 0;

	tree_for_each(tree, process) {
		if (process->presence == PROCESS_GONE)
			continue;
		own_cpu_s += to_seconds(process->cpu_ns);
		/* A process in state X is being waited for, and its parent may show it already. */
		if (process->stat.state != 'X')
			add_process(usage, process);
	}
	return own_cpu_s;
}

static double cpu_of(const struct usage *usage)
{
	return usage->of[METRIC_USER] + usage->of[METRIC_SYS];
}

void unreaped_update(struct unreaped_usage *unreaped, struct tree *tree, const double *reaped)
{
	struct usage *highest = &unreaped->highest;

	account_for_gone(unreaped, tree);
	struct usage now = unreaped->unwaited;
	double own_cpu_s =
		add_present(&now, tree) + unreaped->ended_own_cpu_s - unreaped->baseline_own_cpu_s;
	for (int id = 0; id < METRIC_COUNT; id++)
		if (unreaped_sums(id))
			now.of[id] += fold(FOLD_SUM, 0, reaped[id]) - unreaped->baseline.of[id];

	count_unseen_faults(unreaped, tree, &now);

	/*
	 * A total can dip, while figures are on their way from a child to its parent or because
	 * they never arrive. It is at least what it was, and at least what was seen of each process
	 * alone.
	 */
	double missing_s = MAX(own_cpu_s, cpu_of(highest)) - cpu_of(&now);
	for (int id = 0; id < METRIC_COUNT; id++)
		highest->of[id] = MAX(highest->of[id], now.of[id]);
	/* The split between user and system time shifts, so only their sum is held. */
	highest->of[METRIC_SYS] = MAX(now.of[METRIC_SYS], 0);
	highest->of[METRIC_USER] = MAX(cpu_of(&now) - highest->of[METRIC_SYS], 0);
	unreaped->missing_cpu_s = missing_s > ROUNDING_S ? missing_s : 0;
	highest->of[METRIC_USER] += unreaped->missing_cpu_s;
}

void unreaped_set_baseline(struct unreaped_usage *unreaped, const struct tree *tree)
{
	*unreaped = (struct unreaped_usage){ 0 };
	unreaped->baseline_own_cpu_s = add_present(&unreaped->baseline, tree);
	count_unseen_faults(unreaped, tree, &unreaped->highest);
}
