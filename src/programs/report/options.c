#include "config.h"

#include "programs/report/options.h"

#include "base/scan.h"
#include "output/compat/gnu.h"

#include <getopt.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#define USUAL_TOP 20

/* They go on from the numbers of timem's options. */
enum {
	FLAG_SORT = OPTION_COUNT,
	FLAG_TOP,
	FLAG_EACH,
	FLAG_COMPARE,
};

static const struct flag {
	int id;
	char letter;
	const char *name, *value, *help;
	const char *heading; /* of the group that it starts */
} flags[] = {
	{ OPTION_JSON, 0, "json", "FILE", "write the record as JSON, or many as a line each",
	  "Outputs (- is stdout)" },
	{ OPTION_CSV, 0, "csv", "FILE", "write the figures as CSV, one row a run", NULL },
	{ OPTION_HTML, 0, "html", "FILE", "write a page, which needs no network", NULL },
	{ OPTION_TRACE, 0, "trace", "FILE", "write a trace for Perfetto", NULL },
	{ OPTION_TIMELINE, 0, "timeline", "FILE", "write one record's timeline as CSV", NULL },
	{ OPTION_OUTPUT, 'o', "output-file", "FILE", "write the text to FILE, not to stdout",
	  NULL },
	{ OPTION_QUIET, 'q', "quiet", NULL, "no text beside an output file; no status line", NULL },

	{ FLAG_SORT, 0, "sort", "METRIC", "the greatest first (wall); or " SORT_BY_START,
	  "The table of many records" },
	{ FLAG_TOP, 0, "top", "N", "show N rows (20); 0 for all", NULL },

	{ FLAG_EACH, 0, "each", NULL, "timem's report", "A report on each record, and no table" },
	{ OPTION_PROCESSES, 0, "processes", NULL, "with the programs that took the time", NULL },
	{ OPTION_INDIV, 'i', "indiv", NULL, "with every rank", NULL },
	{ OPTION_FORMAT, 'f', "format", "FORMAT", "GNU's % letters, and %{name} for any figure",
	  NULL },
	{ OPTION_PORTABILITY, 'p', "portability", NULL, "POSIX: real, user and sys", NULL },
	{ OPTION_VERBOSE, 'v', "verbose", NULL, "GNU's long report", NULL },

	{ FLAG_COMPARE, 0, "compare", NULL, "how each figure changed from A to B", "Judging" },
	{ OPTION_BUDGET, 0, "budget", "METRIC=MAX", "exit with 123 if a record has more", NULL },

	{ OPTION_HELP, 'h', "help", NULL, "print this help", "Other" },
	{ OPTION_VERSION, 'V', "version", NULL, "print the version", NULL },
};

void report_options_help(struct buf *out)
{
	buf_puts(out, "Usage: " REPORT_PROGRAM " [OPTION...] FILE|DIRECTORY|-...\n"
		      "       " REPORT_PROGRAM " [OPTION...] --compare A B\n"
		      "Report on records that timem --json has saved: on one as timem did, on many "
		      "as a table.\n");
	for (const struct flag *flag = flags; flag < flags + COUNT_OF(flags); flag++) {
		char letter[] = { '-', flag->letter, ',', '\0' }, name[32];
		if (flag->heading)
			buf_printf(out, "\n%s:\n", flag->heading);
		snprintf(name, sizeof(name), "%s%s%s", flag->name, flag->value ? "=" : "",
			 flag->value ? flag->value : "");
		buf_printf(out, "  %3s --%-18s %s\n", flag->letter ? letter : "", name, flag->help);
	}
	buf_puts(out, "\nThe exit status is 0; 1 if some input was passed over; 123 if a budget is "
		      "not met;\n125 if " REPORT_PROGRAM " fails, or finds no record.\n"
		      "See 'man " REPORT_PROGRAM "' for the rest.\n");
}

/* What getopt_long returns for it. */
static int code_of(const struct flag *flag)
{
	return flag->letter ? flag->letter : UCHAR_MAX + 1 + flag->id;
}

static const struct flag *flag_of(int code)
{
	for (const struct flag *flag = flags; flag < flags + COUNT_OF(flags); flag++)
		if (code_of(flag) == code)
			return flag;
	return NULL;
}

static int apply(struct report_options *options, const struct flag *flag, const char *value,
		 struct error *err)
{
	uint64_t top;

	switch (flag->id) {
	case FLAG_SORT:
		options->sort =
			metric_find(value) >= 0 ? metric_info[metric_find(value)].name : value;
		return 0;
	case FLAG_TOP:
		if (!scan_whole_number(value, &top))
			return error_set(err, 0, "--top: '%s' is not a number of rows", value);
		options->top = MIN(top, SIZE_MAX);
		return 0;
	case FLAG_EACH:
		options->each = true;
		return 0;
	case FLAG_COMPARE:
		options->compare = true;
		return 0;
	default:
		return options_apply(&options->shared, flag->id, value, flag->name, err);
	}
}

static int refuse_word(int code, const char *word, struct error *err)
{
	if (code == ':')
		return error_set(err, 0, "option '%s' requires an argument", word);
	if (optopt == 0)
		return error_set(err, 0, "unrecognized option '%s'", word);
	if (flag_of(optopt))
		return error_set(err, 0, "option '%s' doesn't allow an argument", word);
	return error_set(err, 0, "invalid option -- '%c'", optopt);
}

static int parse(struct report_options *options, int argc, char **argv, struct error *err)
{
	struct option names[COUNT_OF(flags) + 1] = { 0 };
	/* The colon silences getopt, whose messages would pass control characters through. */
	char letters[2 * COUNT_OF(flags) + 2] = ":", *end = letters + 1;

	for (size_t i = 0; i < COUNT_OF(flags); i++) {
		names[i] = (struct option){ flags[i].name,
					    flags[i].value ? required_argument : no_argument, NULL,
					    code_of(&flags[i]) };
		if (flags[i].letter)
			*end++ = flags[i].letter;
		if (flags[i].letter && flags[i].value)
			*end++ = ':';
	}
	for (int code; (code = getopt_long(argc, argv, letters, names, NULL)) != -1;)
		if ((flag_of(code) ? apply(options, flag_of(code), optarg, err)
				   : refuse_word(code, argv[optind - 1], err)) < 0)
			return -1;
	options->paths = argv + MIN(optind, argc);
	options->path_count = excess(argc, optind);
	return 0;
}

static bool is_stdout(const char *path)
{
	return path && (same(path, "-") || same(path, "/dev/stdout"));
}

/* The text gives way to an output on stdout, and under -q to any. */
static int choose_text(struct report_options *options, struct error *err)
{
	struct options *shared = &options->shared;
	size_t files = 0, on_stdout = 0;

	if (shared->given[OPTION_VERBOSE])
		shared->format = gnu_verbose_format;
	options->layout = shared->format ? LAYOUT_GNU : LAYOUT_OWN;
	options->each |=
		shared->format || shared->given[OPTION_PROCESSES] || shared->given[OPTION_INDIV];
	for (int kind = 0; kind < OUTPUT_KINDS; kind++) {
		files += shared->files[kind] != NULL;
		on_stdout += is_stdout(shared->files[kind]);
	}
	bool gives_way =
		!shared->format && (on_stdout > 0 || (files > 0 && shared->given[OPTION_QUIET]));
	shared->files[OUTPUT_TEXT] = shared->output ? shared->output : gives_way ? NULL : "-";
	if (on_stdout + is_stdout(shared->files[OUTPUT_TEXT]) > 1)
		return error_set(err, 0, "two outputs go to stdout; give one of them a file");
	return 0;
}

static int check_combination(const struct report_options *options, struct error *err)
{
	const char *const *files = options->shared.files;

	if (!options->compare && options->path_count == 0)
		return error_set(err, 0, "name a file or a directory of records, or - for stdin");
	if (!options->compare)
		return 0;
	if (options->path_count != 2)
		return error_set(err, 0, "--compare takes two files or directories, not %zu",
				 options->path_count);
	if (files[OUTPUT_HTML] || files[OUTPUT_TRACE] || files[OUTPUT_TIMELINE] || options->each ||
	    options->shared.budgets.count > 0)
		return error_set(
			err, 0, "--compare goes only with --json, --csv, -o, -q, --sort and --top");
	return 0;
}

int report_options_read(struct report_options *options, int argc, char **argv, struct error *err)
{
	*options =
		(struct report_options){ .sort = metric_info[METRIC_WALL].name, .top = USUAL_TOP };
	options_init(&options->shared, REPORT_PROGRAM);
	if (parse(options, argc, argv, err) < 0)
		return -1;
	if (options->shared.action != ACTION_RUN)
		return 0;
	return choose_text(options, err) < 0 ? -1 : check_combination(options, err);
}
