/* One thread's own counters. timem has put what to count on the board. */
#ifndef TIMEM_PRELOAD_TAPS_H
#define TIMEM_PRELOAD_TAPS_H

#include "preload/board.h"

/* Starts zeroed. */
struct taps {
	unsigned count; /* all that the board lists, or none */
	int fds[BOARD_TAPS];
	uint64_t ids[BOARD_TAPS];
};

/* For the calling thread. */
void taps_open(struct taps *taps);
/* Sets the counts and `has_counts`. Any thread of the process may call it. */
void taps_read(const struct taps *taps, struct board_reading *reading);
void taps_close(struct taps *taps);

#endif
