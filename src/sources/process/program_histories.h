/* The CPU time and memory of each program over time. */
#ifndef TIMEM_SOURCES_PROCESS_PROGRAM_HISTORIES_H
#define TIMEM_SOURCES_PROCESS_PROGRAM_HISTORIES_H

#include "record/costs.h"

/* Starts zeroed. */
struct program_histories {
	struct program_history {
		char name[PROC_NAME_SIZE];
		struct history_point next;
		struct history history;
	} * list;
	size_t count;
	double marked_s;
};

/* Adds to the point that the next mark will make. */
void program_histories_add(struct program_histories *histories, const char *name, double cpu_s,
			   double memory_bytes);
void program_histories_mark(struct program_histories *histories, double time_s);

/* Gives the costliest programs their histories, and frees the rest. `costs` is sorted, or NULL. */
void program_histories_finish(struct program_histories *histories, struct costs *costs);

#endif
