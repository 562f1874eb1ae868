#include "config.h"

#include "base/message.h"

#include "base/quote.h"

const char *message_program = PACKAGE;
bool message_is_raw;

void message_add(struct buf *out, const char *format, ...)
{
	struct buf text = { 0 };

	buf_printf(&text, "%s: ", message_program);
	BUF_ADD_ARGUMENTS(&text, format);
	if (message_is_raw)
		buf_puts(out, buf_text(&text));
	else
		quote_visible(out, buf_text(&text));
	buf_putc(out, '\n');
	buf_free(&text);
}
