/* Reading one process's files under /proc. */
#ifndef TIMEM_SOURCES_PROCESS_PROCESS_READ_H
#define TIMEM_SOURCES_PROCESS_PROCESS_READ_H

#include "sources/process/tree.h"

/* Sets `presence`, and brings the figures up to date if the process has run. */
void process_read(struct tree *tree, struct process *process, int64_t now);
/* True if it has not run since the last look. */
bool process_is_idle(struct process *process);
void process_read_zombie(struct tree *tree, struct process *process, int64_t now);

/* Adds to tree->sched what the threads in tree->threads have run and waited since the last look. */
void process_read_threads(struct tree *tree, struct process *process);

#endif
