#include "config.h"

#include "sources/process/tree_monitor.h"

#include "base/clock.h"

#include <unistd.h>

/* What recounts of shared pages may cost: this much at once, and this share of a core after. */
#define RECOUNT_BUDGET (400 * MILLISECOND)
#define RECOUNT_SHARE_OF_CORE 0.003
/* A recount checks this often whether the command has ended. */
#define END_CHECK_INTERVAL MILLISECOND

/* In a longer scan, one process may free what a later one takes, and both be counted. */
#define QUICK_SCAN (1500 * MICROSECOND)

#define NOTABLE_CPU (20 * MILLISECOND)

bool sizes_differ(uint64_t a, uint64_t b)
{
	return excess(a, b) + excess(b, a) > MAX(MIB, a / 200);
}

void tree_monitor_add_cost(const struct job *job, const struct process *process)
{
	struct process_cost cost = {
		.pid = process->pid,
		.parent = process->stat.parent,
		.cpu_s = to_seconds(process->cpu_ns - process->cpu_ns_listed),
		.peak_memory_bytes =
			process->memory.largest ? (double)process->memory.largest : UNMEASURED,
		.start_s = process->pid == job->command
				   ? 0
				   : to_seconds(process->first_seen - job->start),
		.end_s = to_seconds(process->last_seen - job->start),
	};

	memcpy(cost.name, process->stat.name, sizeof(cost.name));
	if (process->known && job->tree_is_sampled && job->plan->needs & NEED_PROCESSES)
		costs_add(&job->record->costs, &cost);
}

/* What a shell did before its exec is not the cost of the program that it became. */
static void add_former_program(const struct job *job, struct process *process)
{
	if (!process->former.name[0])
		return;
	if (process->former.cpu_ns - process->cpu_ns_listed >= NOTABLE_CPU) {
		struct process former = *process;
		memcpy(former.stat.name, process->former.name, sizeof(former.stat.name));
		process->cpu_ns_listed = former.cpu_ns = process->former.cpu_ns;
		tree_monitor_add_cost(job, &former);
		process->has_changed_program = true;
	}
	/* The peak so far was a copy of its parent's, or has just been listed. */
	if (process->has_changed_program ||
	    process->memory.forked_only != process->stat.forked_only)
		process->memory.largest = 0;
	process->former.name[0] = '\0';
}

static void update_totals(struct tree_monitor *monitor, struct job *job)
{
	uint64_t before = monitor->memory.estimate;
	struct process *process;

	tree_for_each(&monitor->tree, process)
		add_former_program(job, process);
	memory_update(&monitor->memory, &monitor->tree);
	unreaped_update(&monitor->unreaped, &monitor->tree, job->record->metrics);
	uint64_t unseen = monitor->unreaped.fresh_unseen_faults * getpagesize();
	monitor->unseen_bytes = MAX(monitor->unseen_bytes, unseen);
	monitor->unseen_bound = MAX(monitor->unseen_bound, before + unseen);
	monitor->plain_sum = MAX(monitor->plain_sum, monitor->memory.plain_sum);
	monitor->processes = monitor->threads = 0;
	tree_for_each(&monitor->tree, process) {
		monitor->several |=
			process->pid != job->command || process->stat.children.minor_faults > 0;
		if (process->presence == PROCESS_GONE)
			tree_monitor_add_cost(job, process);
		if (!process_is_running(process))
			continue;
		monitor->processes++;
		monitor->threads += process->stat.threads - (process->stat.state == 'Z');
		if (!process->predates_attach)
			monitor->virtual_peak =
				MAX(monitor->virtual_peak, process->status.virtual_peak);
	}
	monitor->virtual_peak = MAX(monitor->virtual_peak, monitor->memory.virtual_size);
	monitor->saw_running |= monitor->memory.virtual_size > 0;
	monitor->changed |= monitor->tree.changed;
}

bool tree_monitor_scan(struct tree_monitor *monitor, struct job *job)
{
	int64_t began = clock_now();

	tree_scan(&monitor->tree, began);
	bool quick = clock_now() - began <= QUICK_SCAN;
	update_totals(monitor, job);
	return quick;
}

void tree_monitor_init(struct tree_monitor *monitor, struct job *job)
{
	monitor->tree = (struct tree){
		.subreaper = job->plan->attach ? 0 : getpid(),
		.excluded = &job->excluded,
		.reads_waits = job->tree_is_sampled,
	};
}

void tree_monitor_begin(struct tree_monitor *monitor, struct job *job)
{
	struct process *process;

	monitor->recounts = cpu_budget_new(RECOUNT_BUDGET, RECOUNT_SHARE_OF_CORE, job->start);
	tree_add(&monitor->tree, job->command);
	if (!job->plan->attach)
		return;
	tree_scan(&monitor->tree, job->start);
	tree_for_each(&monitor->tree, process) {
		process->predates_attach = true;
		process->cpu_ns_listed = process->cpu_ns;
	}
	monitor->tree.sched = (struct proc_schedstat){ 0 };
	unreaped_set_baseline(&monitor->unreaped, &monitor->tree);
	update_totals(monitor, job);
}

struct end_check {
	const struct job *job;
	int64_t next_check;
};

static bool command_has_ended(void *context)
{
	struct end_check *check = context;
	int64_t now = clock_now();

	if (now < check->next_check)
		return false;
	check->next_check = now + END_CHECK_INTERVAL;
	return job_is_over(check->job);
}

/*
 * Half of the budget is reserved for a level that may be a new peak and has stopped moving, so that
 * the recount will not be out of date at once.
 */
static bool recount_is_due(struct tree_monitor *monitor, const struct plan *plan, int64_t now)
{
	const struct memory *memory = &monitor->memory;
	uint64_t bound = memory_upper_bound(memory);
	bool may_be_peak = bound > monitor->peak && sizes_differ(monitor->peak, bound);
	bool settled = memory->fresh_doubt <= memory->doubt / 50;

	if (bound == memory->estimate)
		return false;
	if (!may_be_peak && !(plan->needs & NEED_TIMELINE) && !plan->watched)
		return false;
	/* A recount blocks the job's own mmap and munmap, so pause between recounts. */
	if (!settled && now < monitor->recount_ended + 4 * monitor->recount_cost)
		return false;
	return cpu_budget_left(&monitor->recounts, now) >
	       (may_be_peak && settled ? 0 : RECOUNT_BUDGET / 2);
}

static bool recount(struct tree_monitor *monitor, const struct job *job)
{
	struct end_check check = { job, clock_now() + END_CHECK_INTERVAL };
	int64_t cpu_before = clock_own_cpu();
	bool done = memory_recount(&monitor->memory, &monitor->tree, command_has_ended, &check);

	monitor->recount_cost = clock_own_cpu() - cpu_before;
	monitor->recount_ended = clock_now();
	monitor->recounts.left -= monitor->recount_cost;
	monitor->spent_on_recounts += monitor->recount_cost;
	return done;
}

uint64_t tree_monitor_sample(struct tree_monitor *monitor, struct job *job)
{
	const struct memory *memory = &monitor->memory;
	uint64_t before = memory->estimate;

	fd_cache_enable(&monitor->tree.reader.cache);
	monitor->changed = false;
	bool quick = tree_monitor_scan(monitor, job);
	uint64_t level = memory->estimate, spike = memory->spike;
	bool is_new_peak = level > monitor->peak && sizes_differ(monitor->peak, level);
	bool moved = sizes_differ(before, level) ||
		     sizes_differ(level, level + MIN(memory->fresh_doubt, memory->doubt));

	monitor->changed |= monitor->several && moved;
	if ((recount_is_due(monitor, job->plan, clock_now()) && recount(monitor, job)) ||
	    (is_new_peak && !quick && monitor->processes > 1)) {
		tree_monitor_scan(monitor, job);
		/* What a quick scan saw stays true, whatever has ended since. */
		level = MAX(quick ? level : 0, memory->steady);
		spike = MAX(spike, memory->spike);
	}
	level = MAX(level, spike);
	monitor->peak = MAX(monitor->peak, level);
	monitor->upper_bound = MAX(monitor->upper_bound, memory_upper_bound(memory));
	return level;
}
