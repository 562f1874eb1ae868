/* What timem or timem-mpi was asked, by flags and by variables, and what follows from it. */
#ifndef TIMEM_CLI_MEASURE_OPTIONS_H
#define TIMEM_CLI_MEASURE_OPTIONS_H

#include "cli/option_parser.h"
#include "job/plan.h"
#include "output/output.h"

enum option_id {
#define HEADING(id, ...) HEADING_##id,
#define OPTION(id, ...) OPTION_##id,
#include "cli/measure/options.def"
#undef OPTION
#undef HEADING
	OPTION_COUNT
};

/* Which outputs to write, and how. */
struct output_plan {
	const char
		*files[OUTPUT_KINDS]; /* patterns; NULL if not wanted, or for the text, on stderr */
	struct output_options style;
	char *const *command; /* as the reports name it */
	const char *program;  /* what is executed; or NULL */
	bool live, is_series;
};

struct options {
	bool for_mpi;
	bool as_time; /* called through a link named "time" */
	bool given[OPTION_COUNT];
	char **command;          /* the words as typed; empty with --pid */
	const char *output_file; /* -o, which is the text or the original timem's JSON */
	bool network, counters;
	int repeats, warmups;
	const char *prepare; /* a line for the shell; or NULL */
	struct budgets budgets;
	bool gathers_by_mpi;
	const char *gather_directory, *merge_directory;

	/* options_make_plans completes these two. */
	struct plan plan;
	struct output_plan out;
	/* What the plans point into. */
	char **owned_words;
	struct buf text_file, timemory_file, shell_line, shell_flags;
};

extern const struct option_table option_table;
extern const struct output_format *const output_formats[OUTPUT_KINDS];

/* True if the program is only to print its help or its version. */
static inline bool options_only_print(const struct options *options)
{
	return options->given[OPTION_HELP] || options->given[OPTION_VERSION];
}

void options_init(struct options *options, const char *program, bool for_mpi);
void options_free(struct options *options);

/* `words` follow the program's name. */
int options_read_arguments(struct options *options, char **words, struct error *err);

/* Applies the TIMEM_ variables that no flag has overruled. */
int options_apply_variables(struct options *options, struct error *err);

/* Decides on the layout, the outputs, what to execute and what to measure. */
int options_make_plans(struct options *options, struct error *err);

/* Adds one event, unless it is there already. */
int plan_add_event(struct plan *plan, const char *name, size_t len, struct error *err);

/* For a setter whose member is an int: a number of runs, from `least` on. */
int option_set_runs(const struct option_use *use, int least);

/* 1 or 0 for the words that mean yes or no; -1 for any other. */
int options_boolean(const char *word);

/* True if words[0] belongs to the option before it, as the original timem would have it. */
bool is_legacy_arg(int id, char *const *words);

#endif
