#include "config.h"

#include "programs/report/options.h"

#include "base/scan.h"
#include "cli/option_parser.h"
#include "output/compat/gnu.h"
#include "output/csv/rows.h"

#include <errno.h>
#include <stdlib.h>

#define USUAL_TOP 20

static int set_sort(const struct option_use *use)
{
	int metric = metric_find(use->value);

	*(const char **)use->member = metric >= 0 ? metric_info[metric].name : use->value;
	return 0;
}

static int set_top(const struct option_use *use)
{
	uint64_t top;

	if (!scan_whole_number(use->value, &top))
		return error_set(use->err, 0, "--top: '%s' is not a number of rows", use->value);
	*(size_t *)use->member = MIN(top, SIZE_MAX);
	return 0;
}

static int set_rows(const struct option_use *use)
{
	if (!(*(const struct field **)use->member = rows_find(use->value)))
		return error_set(use->err, 0, "--rows: '%s' is not " ROWS_KINDS, use->value);
	return 0;
}

static int add_budget(const struct option_use *use)
{
	return gates_add(use->member, use->value, use->err);
}

/* The later of --help and --version wins. */
static int set_version(const struct option_use *use)
{
	((struct report_options *)use->options)->help = false;
	return option_set_flag(use);
}

#define OPTIONS struct report_options
/* clang-format off */
static const struct option_spec specs[] = {
	{ .help = "Outputs (- is stdout)" },
#define OUTPUT(id, name, timem_help, help) { 0, #name, "FILE", help, TEXT(files[OUTPUT_##id]) },
#include "output/outputs.def"
	{ 0, "rows", "KIND", "CSV of " ROWS_KINDS ", not of runs", SET(set_rows, style.rows) },
	{ 'o', "output-file", "FILE", "write the text to FILE, not to stdout", TEXT(files[OUTPUT_TEXT]) },
	{ 'q', "quiet", NULL, "no text beside an output file; no status line", FLAG(style.quiet) },
	{ 0, "flat", NULL, "list regions by self time, and not as a tree", FLAG(style.flat) },
	{ 0, "all", NULL, "on a terminal too, show every row of the tables", FLAG(style.all) },

	{ .help = "The table of many records" },
	{ 0, "sort", "METRIC", "the greatest first (wall); or " SORT_BY_START, SET(set_sort, sort) },
	{ 0, "top", "N", "show N rows (20); 0 for all", SET(set_top, top) },
	{ 0, "by", "TAG", "a row for each value of a tag, or of omp_num_threads ...", .elsewhere = "group group-by", TEXT(by) },

	{ .help = "A report on each record, and no table" },
	{ 0, "each", NULL, "timem's report", FLAG(each) },
	{ 0, "processes", NULL, "with the programs that took the time", FLAG(style.programs) },
	{ 'i', "indiv", NULL, "with every rank", FLAG(style.each_rank) },
	{ 'f', "format", "FORMAT", "GNU's % letters, and %{name} for any figure", TEXT(style.format) },
	{ 'p', "portability", NULL, "POSIX: real, user and sys", SET(option_set_portable, style.format) },
	{ 'v', "verbose", NULL, "GNU's long report", FLAG(verbose) },

	{ .help = "Judging" },
	{ 0, "compare", NULL, "how each figure changed from A to B, and to any others", FLAG(compare) },
	{ 0, "budget", "METRIC=MAX", "exit with 123 past wall=90s; or with --compare, cpu=+10%", SET(add_budget, gates) },

	{ .help = "Other" },
	{ 'h', "help", NULL, "print this help", FLAG(help) },
	{ 'V', "version", NULL, "print the version", SET(set_version, version) },
};
/* clang-format on */

static const struct option_table table = { specs, COUNT_OF(specs), .help_column = 26 };

void report_options_help(struct buf *out)
{
	buf_puts(out, "Usage: " REPORT_PROGRAM " [OPTION...] FILE|DIRECTORY|-...\n"
		      "       " REPORT_PROGRAM " [OPTION...] --compare A B...\n"
		      "       " REPORT_PROGRAM " [OPTION...] --compare LOG-OF-SEVERAL-COMMANDS\n"
		      "Report on records that timem --json has saved: on one as timem did, on many "
		      "as a table.\n");
	options_help(out, &table, 0);
	buf_puts(out, "\nThe exit status is 0; 1 if some input was passed over; 123 if a budget is "
		      "not met;\n125 if " REPORT_PROGRAM " fails, or finds no record.\n"
		      "See 'man " REPORT_PROGRAM "' for the rest.\n");
}

static bool is_stdout(const char *path)
{
	return path && (same(path, "-") || same(path, "/dev/stdout"));
}

/* The text gives way to an output on stdout, and under -q to any. */
static int choose_text(struct report_options *options, struct error *err)
{
	struct output_options *style = &options->style;
	size_t files = 0, on_stdout = 0;

	if (style->rows && !options->files[OUTPUT_CSV])
		options->files[OUTPUT_CSV] = "-";
	if (options->verbose)
		style->format = gnu_verbose_format;
	style->layout = style->format ? LAYOUT_GNU : LAYOUT_OWN;
	options->each |= style->format || style->programs || style->each_rank;
	for (int kind = 0; kind < OUTPUT_TEXT; kind++) {
		files += options->files[kind] != NULL;
		on_stdout += is_stdout(options->files[kind]);
	}
	bool gives_way = !style->format && (on_stdout > 0 || (files > 0 && style->quiet));
	if (!options->files[OUTPUT_TEXT] && !gives_way)
		options->files[OUTPUT_TEXT] = "-";
	if (on_stdout + is_stdout(options->files[OUTPUT_TEXT]) > 1)
		return error_set(err, 0, "two outputs go to stdout; give one of them a file");
	return 0;
}

static int take_budgets(struct report_options *options, struct error *err)
{
	for (size_t i = 0; i < options->gates.count; i++) {
		const struct gate *gate = &options->gates.list[i];
		if (gate->kind != GATE_LEVEL)
			return error_set(err, 0, "--budget %s: a change needs --compare",
					 gate->budget.name);
		if (!APPEND(options->budgets.list, options->budgets.count, gate->budget))
			return error_set(err, ENOMEM, "--budget");
	}
	return 0;
}

static int check_combination(struct report_options *options, struct error *err)
{
	bool has_others = options->each || options->by || options->style.rows;

	if (options->path_count == 0)
		return error_set(err, 0, "name a file or a directory of records, or - for stdin");
	if (options->by && options->each)
		return error_set(err, 0, "--by makes a table, and not a report on each record");
	if (!options->compare)
		return take_budgets(options, err);
	if (options->path_count > MOST_SIDES)
		return error_set(err, 0, "--compare takes up to %d files or directories, not %zu",
				 MOST_SIDES, options->path_count);
	for (int kind = 0; kind < OUTPUT_TEXT; kind++)
		has_others |= options->files[kind] && kind != OUTPUT_JSON && kind != OUTPUT_CSV &&
			      kind != OUTPUT_HTML && kind != OUTPUT_MARKDOWN;
	if (has_others)
		return error_set(err, 0,
				 "--compare goes only with --budget, --json, --csv, --html, "
				 "--markdown, -o, -q, --sort and --top");
	return 0;
}

int report_options_read(struct report_options *options, char **words, struct error *err)
{
	bool given[COUNT_OF(specs)];

	*options =
		(struct report_options){ .sort = metric_info[METRIC_WALL].name, .top = USUAL_TOP };
	options->paths =
		options_parse(&(struct option_parser){ &table, options, given, .err = err }, words);
	if (!options->paths)
		return -1;
	while (options->paths[options->path_count])
		options->path_count++;
	if (options->help || options->version)
		return 0;
	return choose_text(options, err) < 0 ? -1 : check_combination(options, err);
}

void report_options_free(struct report_options *options)
{
	free(options->gates.list);
	free(options->budgets.list);
}
