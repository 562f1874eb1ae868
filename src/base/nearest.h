/* Finding, among the real names, the one most like a mistyped one. */
#ifndef TIMEM_BASE_NEAREST_H
#define TIMEM_BASE_NEAREST_H

#include "base/util.h"

#define NEAREST_SIZE 256

/* Starts zeroed, but for `typed`. */
struct nearest {
	const char *typed;
	char name[NEAREST_SIZE];
	size_t distance; /* in insertions, deletions, changes and swaps; letter case is free */
};

/* Keeps the candidate if it is nearer than all before it. */
void nearest_offer(struct nearest *nearest, const char *candidate);

/* True if the best so far is near enough to be what was meant. */
bool nearest_is_likely(const struct nearest *nearest);

#endif
