/* When to sample, and turning samples into the rows of the timeline. */
#ifndef TIMEM_RUN_SAMPLER_H
#define TIMEM_RUN_SAMPLER_H

#include "job/cpu_budget.h"
#include "job/job.h"
#include "run/run.h"

struct sampler {
	const struct run_observer *observer;
	int64_t due; /* for any of these, or a check */
	int64_t sample_due, brief_sample_due;
	int64_t sampled; /* the time of the last full sample */
	int64_t sample_cost, brief_sample_cost;
	bool several, is_dense;
	int64_t last_changed;
	struct cpu_budget budget;
	struct row pending; /* the samples since the last row, merged */
	double row_time_s;  /* of the last row */
	double row_cpu_s;
};

void sampler_init(struct sampler *sampler, struct job *job, const struct run_observer *observer);
void sampler_step(struct sampler *sampler, struct job *job);
/* Adds the last row, once the record has its totals. */
void sampler_finish(struct sampler *sampler, struct job *job);

#endif
