/* One profile from those of many ranks, or of many runs. */
#ifndef TIMEM_RECORD_PROFILE_SUM_H
#define TIMEM_RECORD_PROFILE_SUM_H

#include "record/profile.h"

/* Makes the profile that of a job with this one rank. False if memory runs out. */
bool profile_become_rank(struct profile *profile, int rank);

/* Adds the stacks, within PROFILE_NODES_MOST, and their spread. False if memory runs out. */
bool profile_add_ranks(struct profile *sum, const struct profile *more);

/* The spread of a function over the ranks; its figures are unmeasured if it has none. */
struct function_spread profile_spread(const struct profile *profile, const struct frame *frame);

struct record;

/* Gives a series the stacks of all its counted runs, scaled to its median of CPU time. */
void profile_conclude_series(struct record *record);

#endif
