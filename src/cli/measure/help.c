#include "config.h"

#include "cli/measure/help.h"

#include "cli/measure/option_table.h"

#define HELP_COLUMN 30

static void add_option(struct buf *out, char letter, const char *name, const char *value,
		       const char *help)
{
	size_t start = out->len;

	if (!help)
		return;
	if (letter)
		buf_printf(out, "  -%c%s", letter, name ? ", " : "");
	else
		buf_puts(out, "      ");
	if (name)
		buf_printf(out, "--%s", name);
	if (value && value[0] == '[')
		buf_printf(out, "[=%s", value + 1);
	else if (value)
		buf_printf(out, "=%s", value);
	buf_printf(out, "%*s %s\n", (int)excess(HELP_COLUMN, out->len - start), "", help);
}

void help_usage(struct buf *out, const char *program, bool for_mpi)
{
	bool is_shown = true;

	if (for_mpi)
		buf_printf(out,
			   "Usage: mpirun|srun ... %s [OPTION...] [--] COMMAND [ARG...]\n"
			   "       %s [OPTION...] --merge DIR\n"
			   "Run COMMAND as each rank, then report once on stderr what all the "
			   "ranks used.\n",
			   program, program);
	else
		buf_printf(out,
			   "Usage: %s [OPTION...] [--] COMMAND [ARG...]\n"
			   "       %s [OPTION...] --pid PID\n"
			   "Run COMMAND, then report on stderr what it and all its descendants "
			   "used.\n",
			   program, program);
#define HEADING(title, origin)                                     \
	if ((is_shown = for_mpi || ORIGIN_##origin != ORIGIN_MPI)) \
		buf_printf(out, "\n%s:\n", title);
#define OPTION(id, letter, name, value, origin, variable, help)  \
	if (is_shown && !(for_mpi && OPTION_##id == OPTION_PID)) \
		add_option(out, letter, name, value, help);
#include "cli/measure/options.def"
#undef OPTION
#undef HEADING
	buf_puts(out,
		 "\nThe exit status is the command's, or 128+N after signal N; 123 over a budget;\n"
		 "124 after a timeout; 125 if timem fails; 126 if the command cannot be run;\n"
		 "127 if it is not found.\n");
	buf_printf(out, "See 'man %s' for the rest.\n", for_mpi ? "timem-mpi" : "timem");
}

void help_version(struct buf *out)
{
	/* Scripts search this for "GNU", "GNU time" or "GNU Time" before they use GNU's options. */
	buf_puts(out, PACKAGE_STRING
		 " (compatible with GNU time)\n"
		 "Takes the options and formats of GNU Time 1.10, but is no part of GNU.\n");
}
