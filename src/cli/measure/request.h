/* From options to decisions: which layout, which outputs, what to execute and what to measure. */
#ifndef TIMEM_CLI_MEASURE_REQUEST_H
#define TIMEM_CLI_MEASURE_REQUEST_H

#include "cli/measure/options.h"

enum layout {
	LAYOUT_NONE,
	LAYOUT_OWN,
	LAYOUT_GNU,
	LAYOUT_BSD
};

struct request {
	enum layout layout;       /* of the text report */
	const char *text_file;    /* NULL for stderr */
	struct buf timemory_file; /* a pattern; empty if that JSON is not wanted */
	char *const *command;     /* as the reports name it */

	char **owned_words;
	struct buf shell_line, shell_flags;
};

/* Completes options->plan as well. Whether it fails or not, request_free follows. */
int request_make(struct request *request, struct options *options, struct error *err);
void request_free(struct request *request);

#endif
