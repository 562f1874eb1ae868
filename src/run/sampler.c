#include "config.h"

#include "run/sampler.h"

#include "base/clock.h"
#include "job/source.h"

/*
 * Samples follow CPU time and I/O; sources that must see more have checks for it. The interval
 * grows with the time since the job last changed, and with what a sample costs.
 */
#define INTERVAL_PER_AGE 2
#define SHORTEST_DENSE_INTERVAL (2 * MILLISECOND)
#define LONGEST_DENSE_INTERVAL (10 * MILLISECOND)
#define QUIET_TIME_PER_INTERVAL 6
#define QUIET_TIME_PER_LONG_INTERVAL 20
#define LONGEST_EARLY_INTERVAL (250 * MILLISECOND)
#define LONGEST_INTERVAL (100 * MILLISECOND)
#define LONGEST_INTERVAL_ALONE (750 * MILLISECOND)
/* Where full samples are further apart than this, brief ones fill the timeline. */
#define BRIEF_SAMPLE_INTERVAL (800 * MILLISECOND)

/* What samples may cost: this much at once, and this share of a core in the long run. */
#define CPU_BUDGET (20 * MILLISECOND)
#define CPU_BUDGET_DENSE (200 * MILLISECOND)
#define SHARE_OF_CORE 0.004
#define SHARE_OF_CORE_BY_PROCESS 0.02

/* The kernel counts another process's CPU time in ticks, so shorter rows would show noise. */
#define ROW_S 0.1
#define EARLY_ROW_S 0.04
#define EARLY_S 1.0

static void emit_row(struct sampler *sampler, struct job *job)
{
	double *value = sampler->pending.value;
	double span = value[COLUMN_TIME] - sampler->row_time_s;
	double cpu = value[COLUMN_USER] + value[COLUMN_SYS];

	if (span > 0 && measured(cpu)) {
		/* The last row can be far shorter than a tick, which makes a rate meaningless. */
		double shortest = sampler->row_time_s > 0 && job->ended ? EARLY_ROW_S : 0;
		value[COLUMN_CPU_PERCENT] =
			100 * MAX(cpu - sampler->row_cpu_s, 0) / MAX(span, shortest);
		sampler->row_cpu_s = cpu;
	}
	sampler->row_time_s = value[COLUMN_TIME];
	if (job->plan->needs & NEED_TIMELINE)
		timeline_add(&job->record->timeline, &sampler->pending);
	if (sampler->observer->row)
		sampler->observer->row(sampler->observer->context, job->record, &sampler->pending);
	row_clear(&sampler->pending);
}

/* A command starts from nothing. An attached process gets its first row from its first sample. */
static void emit_first_row(struct sampler *sampler, struct job *job)
{
	double *value = sampler->pending.value;

	value[COLUMN_TIME] = 0;
	if (job->tree_is_sampled) {
		value[COLUMN_CPU_PERCENT] = value[COLUMN_MEMORY] = value[COLUMN_VIRTUAL] = 0;
		value[COLUMN_PROCESSES] = value[COLUMN_THREADS] = 1;
		for (int column = COLUMN_CPU_WAIT; column < COLUMN_COUNT; column++)
			value[column] = 0;
		struct row totals = record_totals(job->record);
		row_merge(&sampler->pending, &totals);
	}
	emit_row(sampler, job);
}

static bool has_anything_to_sample(const struct job *job)
{
	/* For rusage and I/O totals alone, the tree is open only to find survivors at the end. */
	if (!(job->plan->needs & ~(unsigned)(NEED_USAGE | NEED_IO)))
		return false;
	for (size_t i = 0; i < job->source_count; i++)
		if (job->sources[i].source->sample)
			return true;
	return false;
}

void sampler_init(struct sampler *sampler, struct job *job, const struct run_observer *observer)
{
	const struct plan *plan = job->plan;
	double share = plan->by_process ? SHARE_OF_CORE_BY_PROCESS : SHARE_OF_CORE;
	bool may_be_dense = plan->by_process || plan->attach || plan->needs & NEED_HELPER;

	*sampler = (struct sampler){
		.observer = observer,
		.due = NEVER,
		.brief_sample_due = NEVER,
		.last_changed = job->start,
		.budget = cpu_budget_new(may_be_dense ? CPU_BUDGET_DENSE : CPU_BUDGET, share,
					 job->start),
	};
	row_clear(&sampler->pending);
	if (!plan->sampling || !has_anything_to_sample(job))
		return;
	sampler->due = sampler->sample_due = job->start + plan->sample_delay;
	if (!plan->attach)
		emit_first_row(sampler, job);
}

static bool has_rows(const struct plan *plan)
{
	return plan->watched || plan->needs & NEED_TIMELINE;
}

/* What the job calls for, whatever it costs. */
static int64_t wanted_interval(const struct sampler *sampler, const struct job *job)
{
	int64_t age = sampler->sampled - job->start,
		quiet = sampler->sampled - sampler->last_changed;
	bool is_early = has_rows(job->plan) && to_seconds(age) < EARLY_S;
	int64_t row = (int64_t)((is_early ? EARLY_ROW_S : ROW_S) * SECOND);
	int64_t shortest = MAX(MIN(INTERVAL_PER_AGE * age, row), SHORTEST_DENSE_INTERVAL);
	int64_t longest = sampler->several ? LONGEST_INTERVAL : LONGEST_INTERVAL_ALONE;

	if (sampler->is_dense || job->plan->by_process)
		shortest = SHORTEST_DENSE_INTERVAL;
	if (sampler->is_dense)
		longest = LONGEST_DENSE_INTERVAL;
	/* What an attached process uses after its last sample is lost, so keep that small. */
	if (job->plan->attach)
		longest = MIN(longest, MAX(LONGEST_DENSE_INTERVAL, age / 100));
	int64_t interval = MAX(MIN(quiet / QUIET_TIME_PER_INTERVAL, LONGEST_EARLY_INTERVAL),
			       quiet / QUIET_TIME_PER_LONG_INTERVAL);
	return MIN(MAX(interval, shortest), longest);
}

/*
 * The less of the budget is left, the nearer the rate comes to one that can be sustained. A job
 * that does not change gets half that rate, which saves up for its next change.
 */
static int64_t affordable_interval(const struct sampler *sampler)
{
	const struct cpu_budget *budget = &sampler->budget;
	double used = 1 - (double)budget->left / (double)budget->most;
	double sustainable = (double)sampler->sample_cost / budget->share;
	double quiet = (double)(sampler->sampled - sampler->last_changed);

	return (int64_t)MAX(sustainable * MIN(used * used * used, 2),
			    MIN(2 * sustainable, quiet / 2));
}

static void plan_sample(struct sampler *sampler, const struct job *job)
{
	sampler->sample_due =
		sampler->sampled + MAX(wanted_interval(sampler, job), affordable_interval(sampler));
}

/* Returns its cost. */
static int64_t take_sample(struct sampler *sampler, struct job *job, bool is_brief)
{
	const struct plan *plan = job->plan;
	int64_t cpu_before = clock_own_cpu(), began = clock_now();
	struct sample sample = { .is_brief = is_brief };

	row_clear(&sample.row);
	SOURCES_CALL(job, sample, &sample);
	double time = to_seconds(began - job->start);
	sample.row.value[COLUMN_TIME] = time;
	row_merge(&sampler->pending, &sample.row);
	if (plan->sample_interval ||
	    time - sampler->row_time_s >= (time < EARLY_S ? EARLY_ROW_S : ROW_S))
		emit_row(sampler, job);
	if (sample.changed)
		sampler->last_changed = began;
	sampler->several = sample.several;
	sampler->is_dense = sample.needs_dense_samples || (plan->by_process && sample.several);
	return clock_own_cpu() - cpu_before - sample.own_budget_ns;
}

static void sample_if_due(struct sampler *sampler, struct job *job, int64_t now)
{
	int64_t interval = sampler->sample_due - sampler->sampled;
	/* One that is rare anyway comes early, with a check, to save waking up for it. */
	bool is_brief =
		now <
		sampler->sample_due -
			(interval > LONGEST_EARLY_INTERVAL && sampler->sampled ? interval / 4 : 0);

	if (is_brief && now < sampler->brief_sample_due)
		return;
	int64_t cost = take_sample(sampler, job, is_brief);
	if (is_brief) {
		sampler->brief_sample_cost = cost;
	} else {
		sampler->sampled = now;
		sampler->sample_cost = cost;
		cpu_budget_left(&sampler->budget, now);
		sampler->budget.left -= cost;
		plan_sample(sampler, job);
	}
	if (has_rows(job->plan))
		sampler->brief_sample_due =
			now + MAX(BRIEF_SAMPLE_INTERVAL,
				  (int64_t)((double)sampler->brief_sample_cost / SHARE_OF_CORE));
}

void sampler_step(struct sampler *sampler, struct job *job)
{
	struct check check = { .due = NEVER };

	if (job->plan->sample_interval) {
		take_sample(sampler, job, false);
		/* A fixed rate keeps its phase, but never catches up in a burst. */
		sampler->due = MAX(sampler->due + job->plan->sample_interval, clock_now());
		return;
	}
	sample_if_due(sampler, job, clock_now());
	SOURCES_CALL(job, check, &check);
	if (check.changed) {
		sampler->last_changed = sampler->sampled;
		plan_sample(sampler, job);
	}
	sampler->due = MIN(MIN(sampler->sample_due, sampler->brief_sample_due), check.due);
}

void sampler_finish(struct sampler *sampler, struct job *job)
{
	if (sampler->due == NEVER)
		return;
	struct sample sample = { .row = record_totals(job->record) };
	SOURCES_CALL(job, last_sample, &sample);
	row_merge(&sampler->pending, &sample.row);
	emit_row(sampler, job);
}
