/* What the user asked for, by flags and by variables. */
#ifndef TIMEM_CLI_MEASURE_OPTIONS_H
#define TIMEM_CLI_MEASURE_OPTIONS_H

#include "cli/measure/option_table.h"
#include "job/plan.h"
#include "output/compat/timemory.h"

enum output_kind {
	OUTPUT_JSON,
	OUTPUT_CSV,
	OUTPUT_HTML,
	OUTPUT_TRACE,
	OUTPUT_TIMELINE,
	/* The request names the rest. */
	OUTPUT_TIMEMORY,
	OUTPUT_TEXT,
	OUTPUT_KINDS
};

struct options {
	const char *program; /* argv[0] */
	bool for_mpi;
	bool as_time; /* called through a link named "time" */
	enum {
		ACTION_RUN,
		ACTION_HELP,
		ACTION_VERSION
	} action;
	bool given[OPTION_COUNT];
	char **command; /* the words as typed; empty with --pid */

	const char *format; /* NULL unless a GNU format is in force */
	const char *output;
	const char *files[OUTPUT_KINDS]; /* those that an option of their own names */
	bool network, counters;
	int repeats, warmups;
	struct budgets budgets;
	bool gathers_by_mpi;
	const char *gather_directory, *merge_directory;
	struct timemory_config timemory;
	struct plan plan;
};

static inline bool options_repeat(const struct options *options)
{
	return options->repeats > 0 || options->warmups > 0;
}

void options_init(struct options *options, const char *program);
void options_free(struct options *options);

/* Applies one option. `value` is NULL if there is none. `source` names it in an error. */
int options_apply(struct options *options, enum option_id id, const char *value, const char *source,
		  struct error *err);

/* Applies the TIMEM_ variables that no flag has overruled. */
int options_apply_variables(struct options *options, struct error *err);

/* Adds one event, unless it is there already. */
int options_add_event(struct options *options, const char *name, size_t len, struct error *err);

/* 1 or 0 for the words that mean yes or no; -1 for any other. */
int options_boolean(const char *word);

#endif
