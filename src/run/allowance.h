/* CPU time that timem may spend on one kind of work: some at once, and more as time passes. */
#ifndef TIMEM_RUN_ALLOWANCE_H
#define TIMEM_RUN_ALLOWANCE_H

#include "base/util.h"

struct allowance {
	int64_t left; /* negative after work that cost more than there was */
	int64_t most;
	double share; /* of one core */
	int64_t updated;
};

static inline struct allowance allowance_new(int64_t most, double share, int64_t now)
{
	return (struct allowance){ .left = most, .most = most, .share = share, .updated = now };
}

static inline int64_t allowance_left(struct allowance *allowance, int64_t now)
{
	int64_t earned = (int64_t)((double)(now - allowance->updated) * allowance->share);

	allowance->left = MIN(allowance->left + earned, allowance->most);
	allowance->updated = now;
	return allowance->left;
}

#endif
