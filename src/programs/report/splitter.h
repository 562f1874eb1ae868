/*
 * Finds the JSON objects in a file, one after another or in arrays, and holds only one at a time.
 * It parses just enough to see where an object ends, to refuse one that would cost too much, and to
 * find the next after one that is cut short.
 *
 * jansson can find the end of an object too, with JSON_DISABLE_EOF_CHECK, but only by building it.
 * Its limit on depth is fixed at 2048. It also gives
 * the same error for a record that is cut short, with another after it, as for any bad syntax.
 */
#ifndef TIMEM_PROGRAMS_REPORT_SPLITTER_H
#define TIMEM_PROGRAMS_REPORT_SPLITTER_H

#include "base/error.h"
#include "programs/report/stream.h"

/* Starts zeroed, except for `stream.fd`. */
struct splitter {
	struct stream stream;
	struct buf text;
	size_t at; /* the position in `text`; what lies before it is done with */
	size_t line_ends, column;
	bool line_has_text; /* before `at` */
	int previous;       /* the last byte before `at` that is not white space */
	size_t open_arrays;
	bool has_skipped, has_ended;
};

struct object_text {
	const char *text; /* valid until the next call */
	size_t len;
	size_t line; /* on which it starts */
};

/* Returns 1 with an object, 0 at the end, or -1 for an error at `object->line`; more may follow. */
int splitter_next(struct splitter *splitter, struct object_text *object, struct error *err);
void splitter_free(struct splitter *splitter);

#endif
