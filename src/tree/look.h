/* Reading one process's files under /proc. */
#ifndef TIMEM_TREE_LOOK_H
#define TIMEM_TREE_LOOK_H

#include "tree/tree.h"

/* Sets `presence`, and brings the figures up to date if the process has run. */
void look_at(struct tree *tree, struct process *process, int64_t now);
/* True if it has not run since the last look. */
bool look_is_idle(struct process *process);
void look_at_zombie(struct tree *tree, struct process *process, int64_t now);

/* Adds to tree->sched what the threads in tree->threads have run and waited since the last look. */
void look_at_threads(struct tree *tree, struct process *process);

#endif
