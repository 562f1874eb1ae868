#include "config.h"

#include "programs/bench/options.h"

#include "cli/measure/series_builder.h"
#include "cli/sink.h"

#include <errno.h>
#include <stdlib.h>

#define USUAL_LEAST_RUNS 10
#define USUAL_SHELL "sh"

const char *const hook_options[HOOKS] = { "--setup", "--prepare", "--conclude", "--cleanup" };

static int set_warmups(const struct option_use *use)
{
	return option_set_runs(use, 0);
}

static int set_bound(const struct option_use *use)
{
	return option_set_runs(use, 1);
}

static int set_runs(const struct option_use *use)
{
	struct bench_options *options = use->options;
	int result = set_bound(use);

	options->most_runs = options->least_runs;
	return result;
}

static int add_word(const struct option_use *use)
{
	struct word_list *words = use->member;

	return APPEND(words->list, words->count, use->value)
		       ? 0
		       : error_set(use->err, ENOMEM, "%s", use->source);
}

/* Sets the member to the place of the value among `choices`, which are joined by ", ". */
static int set_choice(const struct option_use *use, const char *choices)
{
	const char *choice = choices;

	for (int place = 0; *choice; place++) {
		size_t len = strcspn(choice, ",");
		if (strlen(use->value) == len && strncmp(choice, use->value, len) == 0) {
			*(int *)use->member = place;
			return 0;
		}
		choice += len + strspn(choice + len, ", ");
	}
	return error_set(use->err, 0, "%s: '%s' is none of %s", use->source, use->value, choices);
}

static int set_order(const struct option_use *use)
{
	return set_choice(use, "auto, interleaved, sequential");
}

static int set_style(const struct option_use *use)
{
	return set_choice(use, "auto, basic, full, nocolor, color, none");
}

static int set_time_unit(const struct option_use *use)
{
	return set_choice(use, "auto, microsecond, millisecond, second");
}

static int set_shell(const struct option_use *use)
{
	const char *value = use->value ? use->value : "none";

	*(const char **)use->member = same(value, "none")      ? NULL
				      : same(value, "default") ? USUAL_SHELL
							       : value;
	return 0;
}

static int set_output(const struct option_use *use)
{
	const char *value = use->value ? use->value : "inherit", **output = use->member;

	if (!same(value, "null") && !same(value, "pipe") && !same(value, "inherit") &&
	    !strchr(value, '/'))
		return error_set(use->err, 0,
				 "%s: '%s' is not null, pipe or inherit; for a file, write './%s'",
				 use->source, value, value);
	/* Later versions of hyperfine take one for each command; here one would be lost. */
	if (*output && !same(*output, value))
		return error_set(use->err, 0,
				 "%s: all commands must have the same output, not '%s' and '%s'",
				 use->source, *output, value);
	*output = value;
	return 0;
}

/* For an option that means what it does in timem. */
static int set_as_in_timem(const struct option_use *use, enum option_id id)
{
	struct options *timem = use->member;
	const struct option_parser parser = { &option_table, timem, timem->given, .err = use->err };

	return option_apply(&parser, id, use->value, use->source);
}

static int add_events(const struct option_use *use)
{
	return set_as_in_timem(use, OPTION_EVENTS);
}

static int add_tag(const struct option_use *use)
{
	return set_as_in_timem(use, OPTION_TAG);
}

static int set_timeout(const struct option_use *use)
{
	return set_as_in_timem(use, OPTION_TIMEOUT);
}

#define OPTIONS struct bench_options
/* clang-format off */
static const struct option_spec specs[] = {
	{ .help = "Runs" },
	{ 'r', "runs", "N", "run each command exactly N times", .elsewhere = "repeat", SET(set_runs, least_runs) },
	{ 'm', "min-runs", "N", "at least N times (10)", SET(set_bound, least_runs) },
	{ 'M', "max-runs", "N", "at most N times", SET(set_bound, most_runs) },
	{ 'w', "warmup", "N", "before that, N times without counting", SET(set_warmups, warmups) },
	{ 0, "order", "HOW", "interleaved, or sequential: one command after the other", SET(set_order, order) },
	{ 'i', "ignore-failure", NULL, "count the runs that fail too, and go on", FLAG(ignores_failure) },
	{ 0, "timeout", "DURATION", "give up if a run takes longer than 90s, 1m30s ...", SET(set_timeout, timem) },

	{ .help = "Commands" },
	{ 'n', "command-name", "NAME", "the name of a command; give it once for each", .elsewhere = "name", SET(add_word, names) },
	{ 'L', "parameter-list", "VAR VALUES", "put each of a,b,c in the place of {VAR}", .more_words = 1, SET(add_word, lists) },
	{ 'P', "parameter-scan", "VAR MIN MAX", "put each number from MIN to MAX there", .more_words = 2, SET(add_word, scan) },
	{ 'D', "parameter-step-size", "DELTA", "the step of that scan (1)", TEXT(step) },
	{ 0, "reference", "COMMAND", "compare with this command, not with the fastest", TEXT(reference) },
	{ 0, "reference-name", "NAME", "the name of that command", TEXT(reference_name) },
	{ 'S', "shell", "SHELL", "the shell for all commands (sh), or none", SET(set_shell, shell) },
	{ 'N', NULL, NULL, "run them without a shell", SET(set_shell, shell) },
	{ 0, "input", "FILE", "their standard input (null)", TEXT(input) },
	{ 0, "output", "WHERE", "their standard output: null, pipe, inherit or ./FILE", SET(set_output, output) },
	{ 0, "show-output", NULL, "show their standard output and errors", SET(set_output, output) },

	{ .help = "Around the runs, and not measured" },
	{ 's', "setup", "COMMAND", "before the first run", SET(add_word, hooks[HOOK_SETUP]) },
	{ 'p', "prepare", "COMMAND", "before each run; give one, or one for each command", SET(add_word, hooks[HOOK_PREPARE]) },
	{ 'C', "conclude", "COMMAND", "after each run; likewise", SET(add_word, hooks[HOOK_CONCLUDE]) },
	{ 'c', "cleanup", "COMMAND", "after the last run", SET(add_word, hooks[HOOK_CLEANUP]) },

	{ .help = "What is measured" },
	{ 'e', "events", "LIST", "compare these counters too, as timem -e names them", .elsewhere = "counters", SET(add_events, timem) },
	{ 0, "gpu", NULL, "measure GPUs too, and compare their energy", FLAG(timem.plan.wait_for_gpu) },

	{ .help = "Outputs (- is stdout)" },
	{ 0, "json", "FILE", "timem's records, a line for each command", TEXT(files[BENCH_JSON]) },
	{ 0, "tag", "KEY=VALUE", "label those records", SET(add_tag, timem) },
	{ 0, "html", "FILE", "a page with charts, which needs no network", TEXT(files[BENCH_HTML]) },
	{ 0, "export-json", "FILE", "the times, as hyperfine writes them", TEXT(files[EXPORT_JSON]) },
	{ 0, "export-csv", "FILE", "hyperfine's table as CSV", .elsewhere = "csv", TEXT(files[EXPORT_CSV]) },
	{ 0, "export-markdown", "FILE", "as Markdown", .elsewhere = "markdown", TEXT(files[EXPORT_MARKDOWN]) },
	{ 0, "export-asciidoc", "FILE", "as AsciiDoc", TEXT(files[EXPORT_ASCIIDOC]) },
	{ 0, "export-orgmode", "FILE", "for Org mode", TEXT(files[EXPORT_ORGMODE]) },
	{ 'u', "time-unit", "UNIT", "second, millisecond or microsecond, in the tables", SET(set_time_unit, time_unit) },
	{ 0, "style", "STYLE", "basic, full, nocolor or color; none for no text", .elsewhere = "quiet", SET(set_style, style) },

	{ .help = "Other" },
	{ 'h', "help", NULL, "print this help", .flags = OPTION_ENDS_PARSING, FLAG(help) },
	{ 'V', "version", NULL, "print the version", .flags = OPTION_ENDS_PARSING, FLAG(version) },
};
/* clang-format on */

static const struct option_table table = { specs, COUNT_OF(specs), .help_column = 35 };

void bench_options_help(struct buf *out)
{
	buf_puts(out, "Usage: " BENCH_PROGRAM " [OPTION...] 'COMMAND' ['COMMAND'...]\n"
		      "Run the commands in turn, many times, and say which is faster.\n");
	options_help(out, &table, 0);
	buf_puts(out, "\nThe exit status is 0; 1 if a command fails; 125 if " BENCH_PROGRAM
		      " fails;\n128+N after signal N.\n"
		      "See 'man " BENCH_PROGRAM "' for the rest.\n");
}

static int choose_bounds(struct bench_options *options, struct error *err)
{
	if (!options->most_runs)
		options->most_runs = SERIES_MOST_RUNS;
	if (!options->least_runs)
		options->least_runs = MIN(USUAL_LEAST_RUNS, options->most_runs);
	if (options->least_runs > options->most_runs)
		return error_set(err, 0, "there cannot be at least %d runs and at most %d",
				 options->least_runs, options->most_runs);
	return 0;
}

/* The text gives way to any other output on stdout. */
static int choose_files(struct bench_options *options, struct error *err)
{
	const char **files = options->files;
	bool has_text = options->style != STYLE_NONE;

	for (int kind = 0; kind < BENCH_TEXT; kind++) {
		if (!files[kind])
			continue;
		if (same(files[kind], "/dev/stdout"))
			files[kind] = "-";
		has_text &= !same(files[kind], "-");
		for (int other = 0; other < kind; other++)
			if (files[other] && sink_paths_collide(files[other], files[kind]))
				return error_set(err, 0, "two outputs go to '%s'", files[kind]);
	}
	files[BENCH_TEXT] = has_text ? "-" : NULL;
	return 0;
}

int bench_options_read(struct bench_options *options, char **words, struct error *err)
{
	bool given[COUNT_OF(specs)];

	*options = (struct bench_options){ .shell = USUAL_SHELL };
	options_init(&options->timem, BENCH_PROGRAM, false);
	options->commands =
		options_parse(&(struct option_parser){ &table, options, given, .err = err }, words);
	if (!options->commands)
		return -1;
	if (options->help || options->version)
		return 0;
	while (options->commands[options->command_count])
		options->command_count++;
	if (options->command_count == 0)
		return error_set(err, 0,
				 "name a command to measure, in quotes if it has arguments");
	if (options->step && options->scan.count == 0)
		return error_set(err, 0, "--parameter-step-size needs --parameter-scan");
	if (options->reference_name && !options->reference)
		return error_set(err, 0, "--reference-name needs --reference");
	return choose_bounds(options, err) < 0 ? -1 : choose_files(options, err);
}

void bench_options_free(struct bench_options *options)
{
	free(options->names.list);
	free(options->scan.list);
	free(options->lists.list);
	for (int hook = 0; hook < HOOKS; hook++)
		free(options->hooks[hook].list);
	options_free(&options->timem);
}
