#include "config.h"

#include "cli/message.h"

#include "base/quote.h"
#include "cli/sink.h"

#include <unistd.h>

void message_add(struct buf *out, const struct options *options, const char *format, ...)
{
	struct buf text = { 0 };
	va_list args;

	buf_printf(&text, "%s: ", options->program);
	va_start(args, format);
	buf_vprintf(&text, format, args);
	va_end(args);
	/* GNU time passes a name's bytes through as they are. */
	if (options->as_time)
		buf_puts(out, buf_text(&text));
	else
		quote_visible(out, buf_text(&text));
	buf_putc(out, '\n');
	buf_free(&text);
}

void message_flush(struct buf *text)
{
	struct sink standard_error = { 0 };
	struct error ignored;

	/* Part of a report is better than none. */
	text->failed = false;
	sink_borrow(&standard_error, STDERR_FILENO, NULL);
	if (text->len > 0)
		sink_write(&standard_error, text, false, &ignored);
	buf_free(text);
}
