/* The figures of a finished survey that have to be estimated, and the notes on their limits. */
#ifndef TIMEM_TREE_VERDICT_H
#define TIMEM_TREE_VERDICT_H

#include "tree/survey.h"

/* `task_clock_s` may be unmeasured. */
void verdict_record(const struct survey *survey, struct job *job, double task_clock_s);

#endif
