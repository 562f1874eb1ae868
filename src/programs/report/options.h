/* The command line of timem-report. */
#ifndef TIMEM_PROGRAMS_REPORT_OPTIONS_H
#define TIMEM_PROGRAMS_REPORT_OPTIONS_H

#include "base/error.h"
#include "output/output.h"
#include "programs/report/gate.h"

#define REPORT_PROGRAM PACKAGE "-report"
#define MOST_SIDES 26 /* of --compare, which have letters */
#define SORT_BY_START "started"

struct report_options {
	const char *files[OUTPUT_KINDS]; /* NULL if not wanted; "-" for stdout */
	struct output_options style;
	struct gates gates;     /* all of --budget */
	struct budgets budgets; /* the same, without --compare */
	bool verbose, each, compare, help, version;
	const char *sort, *by;
	size_t top;
	char **paths;
	size_t path_count;
};

/* `words` follow the program's name. Whether it fails or not, free the options. */
int report_options_read(struct report_options *options, char **words, struct error *err);
void report_options_free(struct report_options *options);

void report_options_help(struct buf *out);

#endif
