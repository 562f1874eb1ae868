/* The figures of a finished survey that have to be estimated, and the notes on their limits. */
#ifndef TIMEM_SOURCES_PROCESS_FINALIZE_H
#define TIMEM_SOURCES_PROCESS_FINALIZE_H

#include "sources/process/task_clock.h"
#include "sources/process/tree_monitor.h"

void tree_finalize(const struct tree_monitor *monitor, struct job *job,
		   const struct task_clock *clock);

#endif
