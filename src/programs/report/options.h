/* The command line of timem-report. */
#ifndef TIMEM_PROGRAMS_REPORT_OPTIONS_H
#define TIMEM_PROGRAMS_REPORT_OPTIONS_H

#include "cli/measure/request.h"

#define REPORT_PROGRAM PACKAGE "-report"
#define SORT_BY_START "started"

struct report_options {
	struct options shared; /* those that timem has too; files[OUTPUT_TEXT] is the text's */
	enum layout layout;
	bool each, compare;
	const char *sort;
	size_t top;
	char **paths;
	size_t path_count;
};

/* Whether it fails or not, options_free of `shared` follows. */
int report_options_read(struct report_options *options, int argc, char **argv, struct error *err);

void report_options_help(struct buf *out);

#endif
