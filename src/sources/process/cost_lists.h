/* The record's lists of processes and programs, from the scans and from the kernel's log. */
#ifndef TIMEM_SOURCES_PROCESS_COST_LISTS_H
#define TIMEM_SOURCES_PROCESS_COST_LISTS_H

#include "sources/process/tree_monitor.h"

/* Adds a process that will not be seen again. */
void cost_lists_add(struct tree_monitor *monitor, struct process *process);

/* Call after each scan: lists what a process did before it ran another program. */
void cost_lists_add_former_program(struct tree_monitor *monitor, struct process *process);

/* Adds those of the log that ended before `until`, and that no scan has seen. */
void cost_lists_add_unseen(struct tree_monitor *monitor, int64_t until);

/* After the last scan. */
void cost_lists_finish(struct tree_monitor *monitor);

#endif
