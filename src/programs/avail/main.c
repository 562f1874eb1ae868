/* timem-avail: what timem can measure on this machine, and why not the rest. */
#include "config.h"

#include "base/scan.h"
#include "base/stack.h"
#include "cli/option_parser.h"
#include "cli/program.h"
#include "programs/avail/answer.h"

#include <signal.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <unistd.h>

#define PROGRAM PACKAGE "-avail"
#define STATUS_NO_MATCH 1

#define USUAL_WIDTH 80
#define LEAST_WIDTH 60
#define MOST_WIDTH 200

struct avail_options {
	bool natives, all, json, help, version;
};

#define OPTIONS struct avail_options
#define SECTIONS(...) .data = ((const struct section *const[]){ __VA_ARGS__, NULL })

/* Those with sections are in the order of the output. */
static const struct option_spec specs[] = {
	{ .help = "Sections (without any, all but --native)" },
	{ 'm', "metrics", NULL, "the metrics of a run", SECTIONS(&metrics_section) },
	{ 'p', "presets", NULL, "PAPI's presets", SECTIONS(&presets_section) },
	{ 'e', "events", NULL, "the kernel's generic events", SECTIONS(&events_section) },
	{ 'n', "native", NULL, "the CPU's native events", SECTIONS(&natives_section),
	  FLAG(natives) },
	{ 'g', "gpus", NULL, "the GPUs, and their figures",
	  SECTIONS(&gpus_section, &gpu_figures_section) },
	{ 't', "topology", NULL, "sockets, cores, caches, NUMA nodes, binding",
	  SECTIONS(&topology_section) },
	{ 'l', "limits", NULL, "the memory and CPUs that a job would be given",
	  SECTIONS(&limits_section) },
	{ 's', "settings", NULL, "variables, and this build",
	  SECTIONS(&settings_section, &build_section) },
	{ .help = "Other" },
	{ 'a', "all", NULL, "describe each missing event, however many share a reason", FLAG(all) },
	{ 'j', "json", NULL, "write JSON", FLAG(json) },
	{ 'h', "help", NULL, "print this help", FLAG(help) },
	{ 'V', "version", NULL, "print the version", FLAG(version) },
};

static const struct option_table table = { specs, COUNT_OF(specs), .help_column = 18,
					   .takes_no_value = "takes no value" };

static void add_help(struct buf *out)
{
	buf_puts(out,
		 "Usage: " PROGRAM " [OPTION...] [WORD...]\n"
		 "List what timem can measure here, and the reason and remedy for the rest.\n"
		 "With WORDs, list only what has them all in its name, value or description.\n");
	options_help(out, &table, 0);
	buf_puts(out, "\nThe exit status is 0; 1 if nothing matches; 125 if " PROGRAM " fails.\n"
		      "See 'man " PROGRAM "' for the rest.\n");
}

/* Through a pipe to a pager, the terminal is still found on stderr. */
static size_t choose_width(void)
{
	uint64_t width = 0;
	struct winsize size;

	scan_whole_number(getenv("COLUMNS"), &width);
	for (int fd = STDOUT_FILENO; width == 0 && fd <= STDERR_FILENO; fd++)
		if (ioctl(fd, TIOCGWINSZ, &size) == 0)
			width = size.ws_col;
	return width == 0 ? USUAL_WIDTH : MIN(MAX(width, LEAST_WIDTH), MOST_WIDTH);
}

/* Those that were given, or with NULL the default ones. */
static void choose_sections(struct question *question, const bool *given)
{
	for (size_t i = 0; i < COUNT_OF(specs); i++)
		for (const struct section *const *section = specs[i].data; section && *section;
		     section++)
			if (given ? given[i] : *section != &natives_section)
				question->sections[question->section_count++] = *section;
}

static int answer(const struct avail_options *options, const bool *given, char **words)
{
	struct question question = {
		.words = words,
		.json = options->json,
		.style.width = choose_width(),
		.style.colour = terminal_takes_colour(STDOUT_FILENO),
		.style.in_full = options->all || words[0],
	};
	struct buf text = { 0 };

	choose_sections(&question, given);
	if (question.section_count == 0)
		choose_sections(&question, NULL);
	bool found = answer_write(&text, &question);
	int status = program_print(&text);
	if (found || status != 0)
		return status;
	buf_join(&text, words);
	program_say("nothing matches '%s'%s", buf_text(&text),
		    options->natives ? "" : " (native events are searched only with --native)");
	buf_free(&text);
	return STATUS_NO_MATCH;
}

static int run_program(int argc, char **argv)
{
	struct avail_options options = { 0 };
	bool given[COUNT_OF(specs)] = { 0 };
	struct buf text = { 0 };
	struct error err;

	program_begin(PROGRAM);
	/* If it came ignored, the kernel would discard how each child ended. */
	signal(SIGCHLD, SIG_DFL);
	char **words = options_parse(
		&(struct option_parser){ &table, &options, given, .err = &err }, argv + (argc > 0));
	if (!words)
		return program_fail(&err, true);
	if (options.help)
		add_help(&text);
	else if (options.version)
		buf_puts(&text, PROGRAM " " PACKAGE_VERSION "\n");
	else
		return answer(&options, given, words);
	return program_print(&text);
}

int main(int argc, char **argv)
{
	return stack_call(run_program, argc, argv);
}
