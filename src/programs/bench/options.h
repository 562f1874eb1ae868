/* The command line of timem-bench. */
#ifndef TIMEM_PROGRAMS_BENCH_OPTIONS_H
#define TIMEM_PROGRAMS_BENCH_OPTIONS_H

#include "cli/measure/options.h"

#define BENCH_PROGRAM PACKAGE "-bench"

enum bench_output {
	BENCH_JSON,
	BENCH_HTML,
	EXPORT_JSON,
	EXPORT_CSV,
	EXPORT_MARKDOWN,
	EXPORT_ASCIIDOC,
	EXPORT_ORGMODE,
	BENCH_TEXT,
	BENCH_OUTPUTS
};

/* The values of these three are in the order of the words that options.c has for them. */
enum bench_order {
	ORDER_AUTO,
	ORDER_INTERLEAVED,
	ORDER_SEQUENTIAL
};

enum bench_style {
	STYLE_AUTO,
	STYLE_BASIC,
	STYLE_FULL,
	STYLE_NOCOLOR,
	STYLE_COLOR,
	STYLE_NONE
};

enum time_unit {
	TIME_UNIT_AUTO,
	TIME_UNIT_MICROSECOND,
	TIME_UNIT_MILLISECOND,
	TIME_UNIT_SECOND
};

/* The commands that run around the measured ones. */
enum hook {
	HOOK_SETUP,
	HOOK_PREPARE,
	HOOK_CONCLUDE,
	HOOK_CLEANUP,
	HOOKS
};

extern const char *const hook_options[HOOKS];

struct word_list {
	const char **list;
	size_t count;
};

struct bench_options {
	char **commands;
	size_t command_count;
	const char *reference, *reference_name;
	struct word_list names;
	struct word_list hooks[HOOKS];
	struct word_list scan;  /* a name, the least value and the greatest */
	struct word_list lists; /* a name and its values, for each */
	const char *step;

	int warmups, least_runs, most_runs;
	int order; /* enum bench_order */
	bool ignores_failure;
	const char *shell;          /* its command line; NULL for none */
	const char *input, *output; /* as typed; or NULL */
	struct options timem;       /* holds what the options that timem has too have asked for */

	const char *files[BENCH_OUTPUTS]; /* NULL if not wanted; "-" for stdout */
	int style, time_unit;             /* enum bench_style and enum time_unit */
	bool help, version;
};

/* `words` follow the program's name. Whether it fails or not, bench_options_free follows. */
int bench_options_read(struct bench_options *options, char **words, struct error *err);
void bench_options_free(struct bench_options *options);

void bench_options_help(struct buf *out);

#endif
