#include "config.h"

#include "run/sampler.h"

#include "base/clock.h"
#include "job/source.h"

/*
 * A job is sampled densely at its start and whenever it changes; then the interval grows with the
 * time since the last change. The kernel keeps the peak of a lone process, so that needs fewer
 * samples. Between samples that are far apart, a quick check looks for new processes.
 */
#define FIRST_INTERVAL (2 * MILLISECOND)
#define QUIET_TIME_PER_INTERVAL 6
#define LONGEST_INTERVAL (50 * MILLISECOND)
#define LONGEST_INTERVAL_ALONE (750 * MILLISECOND)
#define QUIET_TIME_PER_LONG_INTERVAL 20
#define LONGEST_EARLY_INTERVAL (250 * MILLISECOND)
#define QUIET_TIME_PER_CHECK 40
#define SHORTEST_CHECK_INTERVAL (125 * MILLISECOND)
#define LONGEST_CHECK_INTERVAL (LONGEST_INTERVAL_ALONE / 2)
#define LONGEST_DENSE_INTERVAL (10 * MILLISECOND)
#define LONGEST_INTERVAL_WATCHED (800 * MILLISECOND)

/* What routine samples may cost: this much at once, and this share of a core in the long run. */
#define CPU_BUDGET (200 * MILLISECOND)
#define SHARE_OF_CORE 0.005
#define SHARE_OF_CORE_DENSE 0.02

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
	double share = plan->by_process ? SHARE_OF_CORE_DENSE : SHARE_OF_CORE;

	*sampler = (struct sampler){
		.observer = observer,
		.due = NEVER,
		.last_changed = job->start,
		.budget = cpu_budget_new(CPU_BUDGET, share, job->start),
	};
	row_clear(&sampler->pending);
	if (!plan->sampling || !has_anything_to_sample(job))
		return;
	sampler->due = sampler->sample_due = job->start + plan->sample_delay;
	if (!plan->attach)
		emit_first_row(sampler, job);
}

static int64_t next_interval(struct sampler *sampler, const struct job *job,
			     const struct sample *sample, int64_t cost, int64_t now)
{
	const struct plan *plan = job->plan;

	if (plan->sample_interval)
		return plan->sample_interval;
	if (sample->changed)
		sampler->last_changed = now;

	int64_t longest = sample->several ? LONGEST_INTERVAL : LONGEST_INTERVAL_ALONE;
	if (sample->needs_dense_samples || (plan->by_process && sample->several))
		longest = LONGEST_DENSE_INTERVAL;
	/* What an attached process uses after its last sample is lost, so keep that small. */
	if (plan->attach)
		longest = MIN(longest, MAX(LONGEST_DENSE_INTERVAL, (now - job->start) / 100));
	int64_t quiet = now - sampler->last_changed;
	int64_t interval = MAX(MIN(quiet / QUIET_TIME_PER_INTERVAL, LONGEST_EARLY_INTERVAL),
			       quiet / QUIET_TIME_PER_LONG_INTERVAL);
	interval = MIN(MAX(interval, FIRST_INTERVAL), longest);

	/*
	 * The less of the budget is left, the nearer the rate comes to one that can be sustained.
	 * A job that does not change gets half that rate, which saves up for its next change.
	 */
	struct cpu_budget *budget = &sampler->budget;
	budget->left -= cost;
	double used = 1 - (double)cpu_budget_left(budget, now) / (double)budget->most;
	double sustainable = (double)cost / budget->share;
	interval = MAX(interval, (int64_t)(sustainable * MIN(used * used * used, 2)));
	interval = MAX(interval, (int64_t)MIN(2 * sustainable, (double)quiet / 2));
	return plan->watched ? MIN(interval, LONGEST_INTERVAL_WATCHED) : interval;
}

static void take_sample(struct sampler *sampler, struct job *job)
{
	const struct plan *plan = job->plan;
	int64_t cpu_before = clock_own_cpu(), began = clock_now();
	struct sample sample = { 0 };

	row_clear(&sample.row);
	SOURCES_CALL(job, sample, &sample);
	int64_t now = clock_now();
	double time = to_seconds(began - job->start);
	sample.row.value[COLUMN_TIME] = time;
	row_merge(&sampler->pending, &sample.row);
	if (plan->sample_interval ||
	    time - sampler->row_time_s >= (time < EARLY_S ? EARLY_ROW_S : ROW_S))
		emit_row(sampler, job);

	int64_t cost = clock_own_cpu() - cpu_before - sample.own_budget_ns;
	int64_t interval = next_interval(sampler, job, &sample, cost, now);
	/* A fixed rate keeps its phase, but never catches up in a burst. */
	sampler->sample_due =
		MAX((plan->sample_interval ? sampler->sample_due : now) + interval, now);
}

void sampler_step(struct sampler *sampler, struct job *job)
{
	bool may_quick_check = !job->plan->sample_interval && sampler->budget.left > 0;
	bool is_wanted = clock_now() >= sampler->sample_due;

	if (!is_wanted && may_quick_check)
		SOURCES_CALL(job, quick_check, &is_wanted);
	if (is_wanted)
		take_sample(sampler, job);
	/* Waking up is most of what a quick check costs, so those get rarer too. */
	int64_t now = clock_now();
	int64_t interval = (now - sampler->last_changed) / QUIET_TIME_PER_CHECK;
	interval = MIN(MAX(interval, SHORTEST_CHECK_INTERVAL), LONGEST_CHECK_INTERVAL);
	bool is_far = sampler->sample_due > now + interval + interval / 2;
	sampler->due = may_quick_check && is_far ? now + interval : sampler->sample_due;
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
