/*
 * Finds the JSON objects in a file, one after another or in arrays, and holds only one at a time.
 * It parses no more than it takes to see where an object ends, to refuse one that would cost too
 * much, and to find the next after one that is cut.
 */
#ifndef TIMEM_PROGRAMS_REPORT_SPLITTER_H
#define TIMEM_PROGRAMS_REPORT_SPLITTER_H

#include "base/error.h"
#include "programs/report/stream.h"

/* Starts zeroed, but for the stream's descriptor. */
struct splitter {
	struct stream stream;
	struct buf text;
	size_t at; /* in `text`; what lies before has been dealt with */
	size_t line_ends, column;
	bool line_has_text; /* before `at` */
	int previous;       /* the last byte before `at` that is not white space */
	size_t open_arrays;
	bool has_skipped, has_ended;
};

struct piece {
	const char *text; /* until the next call */
	size_t len;
	size_t line; /* on which it starts */
};

/* 1 with an object, 0 at the end, or -1 with what is wrong at `piece->line`; more may follow. */
int splitter_next(struct splitter *splitter, struct piece *piece, struct error *err);
void splitter_free(struct splitter *splitter);

#endif
