/* The figures of a finished survey that have to be estimated, and the notes on their limits. */
#ifndef TIMEM_TREE_VERDICT_H
#define TIMEM_TREE_VERDICT_H

#include "tree/survey.h"
#include "tree/task_clock.h"

void verdict_record(const struct survey *survey, struct job *job, const struct task_clock *clock);

#endif
