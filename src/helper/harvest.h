/* From the board to the record. Survivors may still be writing, and anything may be there. */
#ifndef TIMEM_HELPER_HARVEST_H
#define TIMEM_HELPER_HARVEST_H

#include "helper/counts.h"
#include "helper/gpu_share.h"

struct harvest {
	struct job *job;
	const struct board *board;
	const struct counts *counts;
	const struct follow *follow;
	const struct gpu_share *gpu_share;
};

/* Regions, and the sums over libraries' calls. */
void harvest_regions(const struct harvest *harvest);
/* Threads, the heaps, the components' names, and the notes. */
void harvest_rest(const struct harvest *harvest);

/* Copies a text from the board, where it may lack its NUL. */
#define BOARD_TEXT(to, from) snprintf(to, sizeof(to), "%.*s", (int)sizeof(from) - 1, from)

#endif
