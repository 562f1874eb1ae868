#include "config.h"

#include "tree/survey.h"

#include "base/clock.h"

#include <unistd.h>

/* What recounts of shared pages may cost: this much at once, and this share of a core after. */
#define RECOUNT_ALLOWANCE (400 * MILLISECOND)
#define RECOUNT_SHARE_OF_CORE 0.003
/* A recount looks this often whether the command has ended. */
#define RECOUNT_STRIDE MILLISECOND

/* In a longer scan, one process may free what a later one takes, and both be counted. */
#define QUICK_SCAN (1500 * MICROSECOND)

#define NOTABLE_CPU (20 * MILLISECOND)

bool survey_differs(uint64_t a, uint64_t b)
{
	return excess(a, b) + excess(b, a) > MAX(MIB, a / 200);
}

void survey_retire(const struct job *job, const struct process *process)
{
	struct process_cost cost = {
		.pid = process->pid,
		.parent = process->stat.parent,
		.cpu_s = to_seconds(process->cpu_ns - process->cpu_ns_listed),
		.peak_memory_bytes =
			process->holding.largest ? (double)process->holding.largest : UNMEASURED,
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
static void retire_former_program(const struct job *job, struct process *process)
{
	if (!process->former.name[0])
		return;
	if (process->former.cpu_ns - process->cpu_ns_listed >= NOTABLE_CPU) {
		struct process former = *process;
		memcpy(former.stat.name, process->former.name, sizeof(former.stat.name));
		process->cpu_ns_listed = former.cpu_ns = process->former.cpu_ns;
		survey_retire(job, &former);
		process->has_changed_program = true;
	}
	/* The peak so far was a copy of its parent's, or has just been listed. */
	if (process->has_changed_program ||
	    process->holding.forked_only != process->stat.forked_only)
		process->holding.largest = 0;
	process->former.name[0] = '\0';
}

static void take_stock(struct survey *survey, struct job *job)
{
	uint64_t before = survey->memory.estimate;
	struct process *process;

	tree_for_each(&survey->tree, process)
		retire_former_program(job, process);
	memory_update(&survey->memory, &survey->tree);
	ledger_update(&survey->ledger, &survey->tree, job->record->metrics);
	uint64_t unseen = survey->ledger.fresh_unseen_faults * getpagesize();
	survey->unseen_bytes = MAX(survey->unseen_bytes, unseen);
	survey->unseen_bound = MAX(survey->unseen_bound, before + unseen);
	survey->ceiling = MAX(survey->ceiling, survey->memory.ceiling);
	survey->processes = survey->threads = 0;
	tree_for_each(&survey->tree, process) {
		survey->several |=
			process->pid != job->command || process->stat.children.minor_faults > 0;
		if (process->presence == PROCESS_GONE)
			survey_retire(job, process);
		if (!process_is_running(process))
			continue;
		survey->processes++;
		survey->threads += process->stat.threads - (process->stat.state == 'Z');
		if (!process->predates_watch)
			survey->virtual_peak =
				MAX(survey->virtual_peak, process->status.virtual_peak);
	}
	survey->virtual_peak = MAX(survey->virtual_peak, survey->memory.virtual_size);
	survey->saw_running |= survey->memory.virtual_size > 0;
	survey->stirred |= survey->tree.changed;
}

bool survey_scan(struct survey *survey, struct job *job)
{
	int64_t began = clock_now();

	tree_scan(&survey->tree, began);
	bool quick = clock_now() - began <= QUICK_SCAN;
	take_stock(survey, job);
	return quick;
}

void survey_init(struct survey *survey, struct job *job)
{
	survey->tree = (struct tree){
		.adopter = job->plan->attach ? 0 : getpid(),
		.outsiders = &job->outsiders,
		.reads_waits = job->tree_is_sampled,
	};
}

void survey_begin(struct survey *survey, struct job *job)
{
	struct process *process;

	survey->recounts = allowance_new(RECOUNT_ALLOWANCE, RECOUNT_SHARE_OF_CORE, job->start);
	tree_add(&survey->tree, job->command);
	if (!job->plan->attach)
		return;
	tree_scan(&survey->tree, job->start);
	tree_for_each(&survey->tree, process) {
		process->predates_watch = true;
		process->cpu_ns_listed = process->cpu_ns;
	}
	survey->tree.sched = (struct proc_schedstat){ 0 };
	ledger_set_baseline(&survey->ledger, &survey->tree);
	take_stock(survey, job);
}

struct recount_watch {
	const struct job *job;
	int64_t next_look;
};

static bool command_has_ended(void *context)
{
	struct recount_watch *watch = context;
	int64_t now = clock_now();

	if (now < watch->next_look)
		return false;
	watch->next_look = now + RECOUNT_STRIDE;
	return job_is_over(watch->job);
}

/*
 * Half of the allowance is kept for what matters most: a level that may be a new peak, and that has
 * stopped moving, so that the recount will not be out of date at once.
 */
static bool recount_is_due(struct survey *survey, const struct plan *plan, int64_t now)
{
	const struct memory *memory = &survey->memory;
	uint64_t bound = memory_upper_bound(memory);
	bool may_be_peak = bound > survey->peak && survey_differs(survey->peak, bound);
	bool settled = memory->fresh_doubt <= memory->doubt / 50;

	if (bound == memory->estimate)
		return false;
	if (!may_be_peak && !(plan->needs & NEED_TIMELINE) && !plan->watched)
		return false;
	/* A recount holds up the job's own changes to its mappings, so it must leave it room. */
	if (!settled && now < survey->recount_ended + 4 * survey->recount_cost)
		return false;
	return allowance_left(&survey->recounts, now) >
	       (may_be_peak && settled ? 0 : RECOUNT_ALLOWANCE / 2);
}

static bool recount(struct survey *survey, const struct job *job)
{
	struct recount_watch watch = { job, clock_now() + RECOUNT_STRIDE };
	int64_t cpu_before = clock_own_cpu();
	bool done = memory_recount(&survey->memory, &survey->tree, command_has_ended, &watch);

	survey->recount_cost = clock_own_cpu() - cpu_before;
	survey->recount_ended = clock_now();
	survey->recounts.left -= survey->recount_cost;
	survey->spent_on_recounts += survey->recount_cost;
	return done;
}

uint64_t survey_sample(struct survey *survey, struct job *job)
{
	const struct memory *memory = &survey->memory;
	uint64_t before = memory->estimate;

	kept_allow(&survey->tree.family.kept);
	survey->stirred = false;
	bool quick = survey_scan(survey, job);
	uint64_t level = memory->estimate, spike = memory->spike;
	bool is_new_peak = level > survey->peak && survey_differs(survey->peak, level);
	bool moved = survey_differs(before, level) ||
		     survey_differs(level, level + MIN(memory->fresh_doubt, memory->doubt));

	survey->stirred |= survey->several && moved;
	if ((recount_is_due(survey, job->plan, clock_now()) && recount(survey, job)) ||
	    (is_new_peak && !quick && survey->processes > 1)) {
		survey_scan(survey, job);
		/* What a quick scan saw stays true, whatever has ended since. */
		level = MAX(quick ? level : 0, memory->steady);
		spike = MAX(spike, memory->spike);
	}
	level = MAX(level, spike);
	survey->peak = MAX(survey->peak, level);
	survey->upper_bound = MAX(survey->upper_bound, memory_upper_bound(memory));
	return level;
}
