#include "config.h"

#include "cli/program.h"

#include "base/message.h"
#include "cli/sink.h"
#include "record/exit_info.h"

#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

/*
 * Occupies any of descriptors 0 to 2 that is closed, so that no file of timem's lands there. The
 * placeholders refuse reads and writes and vanish at exec: the command still finds them closed.
 */
static void guard_standard_descriptors(void)
{
	for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++)
		if (fcntl(fd, F_GETFD) < 0 && open("/", O_PATH | O_CLOEXEC) < 0)
			return;
}

void program_begin(const char *name)
{
	guard_standard_descriptors();
	message_program = name;
}

void program_say(const char *format, ...)
{
	struct buf text = { 0 }, line = { 0 };

	BUF_ADD_ARGUMENTS(&text, format);
	message_add(&line, "%s", buf_text(&text));
	message_flush(&line);
	buf_free(&text);
}

int program_fail(const struct error *err, bool is_misuse)
{
	struct buf text = { 0 };

	message_add(&text, "%s", err->text);
	if (is_misuse)
		buf_printf(&text, "Try '%s --help' for more information.\n", message_program);
	message_flush(&text);
	return STATUS_OWN_FAILURE;
}

int program_print(struct buf *text)
{
	struct sink output = { 0 };
	struct error err;

	sink_borrow(&output, STDOUT_FILENO, "cannot write standard output");
	int result = sink_write(&output, text, true, &err);
	sink_close(&output);
	buf_free(text);
	return result < 0 ? program_fail(&err, false) : 0;
}

bool terminal_takes_escapes(int fd)
{
	const char *kind = getenv("TERM");
	return !(kind && same(kind, "dumb")) && isatty(fd);
}

bool terminal_takes_colour(int fd)
{
	const char *no_colour = getenv("NO_COLOR");
	return !(no_colour && *no_colour) && terminal_takes_escapes(fd);
}
