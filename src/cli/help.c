#include "config.h"

#include "cli/help.h"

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

void help_usage(struct buf *out, const char *program)
{
	buf_printf(out,
		   "Usage: %s [OPTION...] [--] COMMAND [ARG...]\n"
		   "       %s [OPTION...] --pid PID\n"
		   "Run COMMAND, then report on stderr what it and all its descendants used.\n",
		   program, program);
#define HEADING(title) buf_printf(out, "\n%s:\n", title);
#define OPTION(id, letter, name, value, origin, variable, help) \
	add_option(out, letter, name, value, help);
#include "cli/options.def"
#undef OPTION
#undef HEADING
	buf_puts(out,
		 "\nThe exit status is the command's, or 128+N after signal N; 124 after a "
		 "timeout;\n"
		 "125 if timem fails; 126 if the command cannot be run; 127 if it is not found.\n"
		 "See 'man timem' for the rest.\n");
}

void help_version(struct buf *out)
{
	/* Scripts search this for "GNU", "GNU time" or "GNU Time" before they use GNU's options. */
	buf_puts(out, PACKAGE_STRING
		 " (compatible with GNU time)\n"
		 "Takes the options and formats of GNU Time 1.10, but is no part of GNU.\n");
}
