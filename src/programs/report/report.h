/* One use of timem-report: its output files, its messages, and the status that they come to. */
#ifndef TIMEM_PROGRAMS_REPORT_REPORT_H
#define TIMEM_PROGRAMS_REPORT_REPORT_H

#include "cli/sink.h"
#include "output/text/lines.h"
#include "programs/report/inputs.h"
#include "programs/report/options.h"

#define STATUS_PASSED_OVER 1

struct report {
	const struct report_options *options;
	int status; /* the highest so far */
	struct report_file {
		bool is_wanted, has_begun;
		struct output output; /* its text is not written yet */
		struct sink sink;
	} files[OUTPUT_KINDS];
};

/* False if an output cannot be had. Either way, report_close follows, and gives the status. */
bool report_open(struct report *report, const struct report_options *options);
int report_close(struct report *report);

/* Where the text of an output is to be added; NULL if it is not wanted. */
struct buf *report_output(struct report *report, enum output_kind kind);
/* The same for the text report, in colour where that is right. */
struct lines report_lines(struct report *report);

/* Writes a line on stderr, and raises the status. */
void report_say(struct report *report, int status, const char *format, ...) PRINTF_LIKE(3, 4);
/* For when no record has the figure that --sort names. */
void report_refuse_sort(struct report *report);

typedef bool report_taker(void *context, struct record *record, const char *place);

/* Hands over each record, as inputs_read does. False if there is none, or after a failure. */
bool report_read(struct report *report, char *const *paths, size_t count, report_taker *take,
		 void *context);

/* The two things that it does: every output, of one record or of many; and --compare. */
void report_records(struct report *report);
void report_compare(struct report *report);

#endif
