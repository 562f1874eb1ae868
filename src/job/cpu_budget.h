/* A token bucket of CPU time for one kind of work: it starts full, and refills at a fixed rate. */
#ifndef TIMEM_JOB_CPU_BUDGET_H
#define TIMEM_JOB_CPU_BUDGET_H

#include "base/util.h"

struct cpu_budget {
	int64_t left; /* negative after work that cost more than there was */
	int64_t most;
	double share; /* of one core */
	int64_t updated;
};

static inline struct cpu_budget cpu_budget_new(int64_t most, double share, int64_t now)
{
	return (struct cpu_budget){ .left = most, .most = most, .share = share, .updated = now };
}

static inline int64_t cpu_budget_left(struct cpu_budget *budget, int64_t now)
{
	int64_t earned = (int64_t)((double)(now - budget->updated) * budget->share);

	budget->left = MIN(budget->left + earned, budget->most);
	budget->updated = now;
	return budget->left;
}

#endif
