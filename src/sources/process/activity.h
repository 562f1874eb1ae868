/* What each process does between observations: its words, its waits and its history. */
#ifndef TIMEM_SOURCES_PROCESS_ACTIVITY_H
#define TIMEM_SOURCES_PROCESS_ACTIVITY_H

#include "sources/process/tree_monitor.h"

/*
 * Call after job_state_read. Returns the seconds since the last call for which some thread surely
 * was runnable.
 */
double activity_update(struct tree_monitor *monitor, int64_t last, int64_t now);

/* Reads the words of a process, if it is new or runs a new program. */
void activity_read_words(struct tree *tree, struct process *process);

/* Moves what is known of a process into its entry for the record. */
void activity_take(struct process *process, struct process_cost *cost);

#endif
