/* One use of timem-report: its output files, its messages, and the status that they come to. */
#ifndef TIMEM_CLI_REVIEW_H
#define TIMEM_CLI_REVIEW_H

#include "cli/review_options.h"
#include "cli/sink.h"
#include "report/lines.h"
#include "review/inputs.h"

#define STATUS_PASSED_OVER 1

struct review {
	const struct review_options *options;
	int status; /* the gravest so far, which is the highest */
	struct review_file {
		bool is_wanted, has_begun;
		struct buf text; /* not written yet */
		struct sink sink;
	} files[OUTPUT_KINDS];
};

/* False if an output cannot be had. Either way, review_close follows, and gives the status. */
bool review_open(struct review *review, const struct review_options *options);
int review_close(struct review *review);

/* Where the text of an output is to be added; NULL if it is not wanted. */
struct buf *review_output(struct review *review, enum output_kind kind);
/* The same for the text report, in colour where that is right. */
struct lines review_lines(struct review *review);
/* Writes out what has piled up. False once timem-report has failed. */
bool review_flush(struct review *review);

/* Writes a line on stderr, and raises the status. */
void review_say(struct review *review, int status, const char *format, ...) PRINTF_LIKE(3, 4);
/* For when no record has the figure that --sort names. */
void review_refuse_sort(struct review *review);

typedef bool review_taker(void *context, struct record *record, const char *place);

/* Hands over each record, as inputs_read does. False if there is none, or after a failure. */
bool review_read(struct review *review, char *const *paths, size_t count, review_taker *take,
		 void *context);

#endif
