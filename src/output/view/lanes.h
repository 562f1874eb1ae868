/* Packs spans of time, which may come in any order, into few lanes where none overlap. */
#ifndef TIMEM_OUTPUT_VIEW_LANES_H
#define TIMEM_OUTPUT_VIEW_LANES_H

#include "base/util.h"

/* Starts zeroed. */
struct lanes {
	struct lane *open; /* the first lanes; later ones hold one span each */
	size_t open_count;
	size_t count;
};

/* Returns the span's lane: the first that has room, or a new one. */
size_t lanes_place(struct lanes *lanes, double start, double end);

void lanes_free(struct lanes *lanes);

#endif
