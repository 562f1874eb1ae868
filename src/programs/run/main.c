/* timem-run: time a program's functions, or write a copy of it that does so whenever it runs. */
#include "config.h"

#include "base/locate.h"
#include "cli/measure/function_patterns.h"
#include "cli/option_parser.h"
#include "cli/program.h"
#include "job/plan.h"
#include "programs/run/copy.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#define DEFAULT_PATTERN ":@nontrivial"

struct run_options {
	struct buf words; /* timem's command line, each with its NUL */
	struct plan plan; /* only to check the patterns */
	const char *copy;
	bool help, version;
};

static void add_word(struct buf *words, const char *option, const char *value)
{
	buf_printf(words, "%s%s%s", option, value ? "=" : "", value ? value : "");
	buf_putc(words, '\0');
}

/* For the options that are timem's too, under the name that `name` gives. */
#define PASS_ON(function, name)                           \
	static int function(const struct option_use *use) \
	{                                                 \
		add_word(use->member, name, use->value);  \
		return 0;                                 \
	}

PASS_ON(pass_events, "--events")
PASS_ON(pass_region_cpu, "--region-cpu")
PASS_ON(pass_flat, "--flat")
PASS_ON(pass_json, "--json")
PASS_ON(pass_html, "--html")
PASS_ON(pass_trace, "--trace")

static int add_patterns(const struct option_use *use)
{
	add_word(&((struct run_options *)use->options)->words, "--functions", use->value);
	return option_add_patterns(use);
}

/* By its whole path, since a copy may be run from anywhere. */
static int add_component(const struct option_use *use)
{
	char name[NAME_MAX + 1], shipped[PATH_MAX], path[PATH_MAX];

	snprintf(name, sizeof(name), PACKAGE "-component-%s.so", use->value);
	locate_library(name, shipped, sizeof(shipped));
	bool is_shipped = !strchr(use->value, '/') && access(shipped, R_OK) == 0;
	if (!realpath(is_shipped ? shipped : use->value, path) || access(path, R_OK) < 0)
		return error_set(use->err, errno, "--load: %s", use->value);
	if (strchr(path, ','))
		return error_set(use->err, 0,
				 "--load: the path %s has a comma; give a copy elsewhere", path);
	if (((struct run_options *)use->options)->plan.component_count++ == COMPONENTS_MOST)
		return error_set(use->err, 0, "--load takes at most %d components",
				 COMPONENTS_MOST);
	add_word(use->member, "--preload", path);
	return 0;
}

#define OPTIONS struct run_options
/* clang-format off */
static const struct option_spec specs[] = {
	{ .help = "What is measured" },
	{ 0, "functions", "PATTERNS", "these functions (the program's own, less the trivial)", SET(add_patterns, plan) },
	{ 0, "load", "COMPONENT", "add a measurement of your own, or the example: faults", SET(add_component, words) },
	{ 0, "region-cpu", NULL, "add CPU time", SET(pass_region_cpu, words) },
	{ 'e', "events", "LIST", "add these counters", SET(pass_events, words) },

	{ .help = "Outputs" },
	{ 'o', "output", "COPY", "run nothing, but write a copy that measures itself", TEXT(copy) },
	{ 0, "flat", NULL, "list functions by self time, and not as a tree", SET(pass_flat, words) },
	{ 0, "json", "FILE", "write the record of each run", SET(pass_json, words) },
	{ 0, "html", "FILE", "write a page", SET(pass_html, words) },
	{ 0, "trace", "FILE", "write a trace for Perfetto, with a span for each call", SET(pass_trace, words) },

	{ .help = "Other" },
	{ 'h', "help", NULL, "print this help", .flags = OPTION_ENDS_PARSING, FLAG(help) },
	{ 'V', "version", NULL, "print the version", .flags = OPTION_ENDS_PARSING, FLAG(version) },
};
/* clang-format on */

static bool takes_no_word(int id UNUSED, char *const *words UNUSED)
{
	return false;
}

static const struct option_table table = { specs, COUNT_OF(specs), 28, takes_no_word, NULL };

static int print_about(bool is_help)
{
	struct buf text = { 0 };

	if (!is_help) {
		buf_puts(&text, "timem-run " PACKAGE_VERSION "\n");
		return program_print(&text);
	}
	buf_puts(&text,
		 "Usage: timem-run [OPTION...] [--] PROGRAM [ARG...]\n"
		 "       timem-run [OPTION...] -o COPY [--] PROGRAM\n"
		 "Count and time the calls of a program's functions, without rebuilding it.\n");
	options_help(&text, &table, 0);
	return program_print(&text);
}

static int run_timem(const struct buf *words, char **command, struct error *err)
{
	char **all = NULL;
	size_t count = 0;
	bool is_whole = true;

	for (char *word = words->data; word < words->data + words->len; word += strlen(word) + 1)
		is_whole &= APPEND(all, count, word) != NULL;
	do
		is_whole &= APPEND(all, count, *command) != NULL;
	while (*command++);
	if (is_whole)
		execv(all[0], all);
	error_set(err, errno, "cannot run %s", words->data);
	free(all);
	return -1;
}

static int write_copy(const struct run_options *options, char **command, struct error *err)
{
	char path[PATH_MAX];

#ifndef CAN_PATCH
	return error_set(err, 0,
			 "this build cannot patch functions, which takes x86-64, libdw and Zydis; "
			 "use timem --profile");
#endif
	if (!locate_program(command[0], path))
		return error_set(err, access(command[0], X_OK) < 0 ? errno : 0,
				 "cannot find the program %s", command[0]);
	if (copy_write(path, options->copy, &options->words, err) < 0)
		return -1;
	if (command[1])
		program_say("the arguments are not stored; give them to %s", options->copy);
	return 0;
}

static bool chooses_any(const struct plan *plan)
{
	for (size_t i = 0; i < plan->pattern_count; i++)
		if (plan->patterns[i][0] != '!')
			return true;
	return false;
}

static int act(struct run_options *options, char **words)
{
	bool given[COUNT_OF(specs)] = { false };
	struct error err;
	char **command = options_parse(
		&(struct option_parser){
			.table = &table, .options = options, .given = given, .err = &err },
		words);

	if (command && (options->help || options->version))
		return print_about(options->help);
	if (command && !*command)
		error_set(&err, 0, "missing program to run");
	if (!command || !*command)
		return program_fail(&err, true);
	if (!chooses_any(&options->plan))
		add_word(&options->words, "--functions", DEFAULT_PATTERN);
	add_word(&options->words, "--", NULL);
	int result = options->words.failed ? error_set(&err, ENOMEM, "cannot prepare the command")
		     : options->copy       ? write_copy(options, command, &err)
					   : run_timem(&options->words, command, &err);
	return result < 0 ? program_fail(&err, false) : 0;
}

int main(int argc UNUSED, char **argv)
{
	struct run_options options = { 0 };
	char timem[PATH_MAX];

	program_begin("timem-run");
	/* That looks beside this program first. */
	locate_libexec(PACKAGE, timem, sizeof(timem));
	add_word(&options.words, timem, NULL);
	int status = act(&options, argv + 1);
	for (size_t i = 0; i < options.plan.pattern_count; i++)
		free(options.plan.patterns[i]);
	free(options.plan.patterns);
	buf_free(&options.words);
	return status;
}
