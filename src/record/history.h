/* A process or a program over time, in few points. */
#ifndef TIMEM_RECORD_HISTORY_H
#define TIMEM_RECORD_HISTORY_H

#include "base/util.h"

struct history_point {
	double time_s;
	double cpu_s;        /* so far */
	double memory_bytes; /* the most since the point before */
};

/* Starts zeroed. */
struct history {
	struct history_point *points;
	size_t count;
};

/* All zero if it has none. */
static inline struct history_point history_last(const struct history *history)
{
	return history->count > 0 ? history->points[history->count - 1]
				  : (struct history_point){ 0 };
}

/* Beyond `most`, it merges the two neighbours that differ least. */
void history_add(struct history *history, struct history_point point, size_t most);

/* The CPU time used between two times, and the mean memory. The history begins at `start_s`. */
struct history_point history_between(const struct history *history, double start_s, double from_s,
				     double to_s);

void history_free(struct history *history);

#endif
