/* timem-avail: what timem can measure on this machine, and why not the rest. */
#include "config.h"

#include "base/file.h"
#include "base/scan.h"
#include "cli/measure/live.h"
#include "cli/message.h"
#include "cli/sink.h"
#include "programs/avail/answer.h"

#include <getopt.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <unistd.h>

#define PROGRAM PACKAGE "-avail"
#define STATUS_NO_MATCH 1

#define USUAL_WIDTH 80
#define LEAST_WIDTH 60
#define MOST_WIDTH 200

/* Those with sections come first, in the order of the output. */
static const struct flag {
	char letter;
	const char *name, *help;
	const struct section *sections[2];
} flags[] = {
	{ 'm', "metrics", "the metrics of a run", { &metrics_section } },
	{ 'p', "presets", "PAPI's presets", { &presets_section } },
	{ 'e', "events", "the kernel's generic events", { &events_section } },
	{ 'n', "native", "the CPU's native events", { &natives_section } },
	{ 'g', "gpus", "the GPUs, and their figures", { &gpus_section, &gpu_figures_section } },
	{ 't', "topology", "sockets, cores, caches, NUMA nodes, binding", { &topology_section } },
	{ 'l', "limits", "the memory and CPUs that a job would be given", { &limits_section } },
	{ 's', "settings", "variables, and this build", { &settings_section, &build_section } },
	{ 'a', "all", "describe each missing event, however many share a reason", { NULL } },
	{ 'j', "json", "write JSON", { NULL } },
	{ 'h', "help", "print this help", { NULL } },
	{ 'V', "version", "print the version", { NULL } },
};

struct given {
	uint32_t bits; /* by index in `flags` */
	char **words;
};

static uint32_t bit_of(int letter)
{
	for (size_t i = 0; i < COUNT_OF(flags); i++)
		if (flags[i].letter == letter)
			return UINT32_C(1) << i;
	return 0;
}

static int parse(struct given *given, int argc, char **argv, struct error *err)
{
	struct option names[COUNT_OF(flags) + 1] = { 0 };
	char letters[COUNT_OF(flags) + 1] = "";

	for (size_t i = 0; i < COUNT_OF(flags); i++) {
		names[i] = (struct option){ flags[i].name, no_argument, NULL, flags[i].letter };
		letters[i] = flags[i].letter;
	}
	/* getopt's own messages would pass control characters through. */
	opterr = 0;
	for (int letter; (letter = getopt_long(argc, argv, letters, names, NULL)) != -1;) {
		if (letter != '?')
			given->bits |= bit_of(letter);
		else if (optopt == 0)
			return error_set(err, 0, "unrecognized option '%s'", argv[optind - 1]);
		else if (bit_of(optopt))
			return error_set(err, 0, "option '%s' takes no value", argv[optind - 1]);
		else
			return error_set(err, 0, "invalid option -- '%c'", optopt);
	}
	given->words = argv + MIN(optind, argc);
	return 0;
}

static void add_help(struct buf *out)
{
	buf_puts(out, "Usage: " PROGRAM " [OPTION...] [WORD...]\n"
		      "List what timem can measure here, and the reason and remedy for the rest.\n"
		      "With WORDs, list only what has them all in its name, value or description.\n"
		      "\nSections (without any, all but --native):\n");
	for (size_t i = 0; i < COUNT_OF(flags); i++) {
		if (i > 0 && flags[i - 1].sections[0] && !flags[i].sections[0])
			buf_puts(out, "\nOther:\n");
		buf_printf(out, "  -%c, --%-10s %s\n", flags[i].letter, flags[i].name,
			   flags[i].help);
	}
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

static void choose_sections(struct question *question, uint32_t bits)
{
	for (size_t i = 0; i < COUNT_OF(flags); i++)
		for (size_t n = 0; n < COUNT_OF(flags[i].sections); n++)
			if (bits >> i & 1 && flags[i].sections[n])
				question->sections[question->section_count++] =
					flags[i].sections[n];
}

static bool add_answer(struct buf *out, const struct given *given)
{
	const char *no_colour = getenv("NO_COLOR");
	struct question question = {
		.words = given->words,
		.json = given->bits & bit_of('j'),
		.style.width = choose_width(),
		.style.colour = !(no_colour && *no_colour) && terminal_takes_escapes(STDOUT_FILENO),
		.style.in_full = given->bits & bit_of('a') || given->words[0],
	};

	choose_sections(&question, given->bits);
	if (question.section_count == 0)
		choose_sections(&question, ~bit_of('n'));
	return answer_write(out, &question);
}

static int complain(const struct error *err, const char *hint, int status)
{
	const struct options as_program = { .program = PROGRAM };
	struct buf text = { 0 };

	message_add(&text, &as_program, "%s", err->text);
	buf_puts(&text, hint);
	message_flush(&text);
	return status;
}

static int complain_of_no_match(const struct given *given)
{
	struct buf words = { 0 };
	struct error err;

	buf_join(&words, given->words);
	error_set(&err, 0, "nothing matches '%s'%s", buf_text(&words),
		  given->bits & bit_of('n') ? ""
					    : " (native events are searched only with --native)");
	buf_free(&words);
	return complain(&err, "", STATUS_NO_MATCH);
}

static int print(const struct buf *text, struct error *err)
{
	struct sink output = { 0 };

	sink_borrow(&output, STDOUT_FILENO, "standard output");
	int result = sink_write(&output, text, true, err);
	sink_close(&output);
	return result;
}

int main(int argc, char **argv)
{
	struct given given = { 0 };
	struct buf text = { 0 };
	struct error err;
	bool found = true;

	file_guard_standard_descriptors();
	/* If it came ignored, the kernel would discard how each child ended. */
	signal(SIGCHLD, SIG_DFL);
	if (parse(&given, argc, argv, &err) < 0)
		return complain(&err, "Try '" PROGRAM " --help' for more information.\n",
				STATUS_OWN_FAILURE);
	if (given.bits & bit_of('h'))
		add_help(&text);
	else if (given.bits & bit_of('V'))
		buf_puts(&text, PROGRAM " " PACKAGE_VERSION "\n");
	else
		found = add_answer(&text, &given);

	int result = print(&text, &err);
	buf_free(&text);
	if (result < 0)
		return complain(&err, "", STATUS_OWN_FAILURE);
	return found ? 0 : complain_of_no_match(&given);
}
