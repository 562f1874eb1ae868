#include "config.h"

#include "output/markdown/code.h"

#include "base/quote.h"

/* Only a run of exactly as many backticks ends the code. */
static void add_fence(struct buf *out, const char *text)
{
	size_t longest = 0;

	for (; (text = strchr(text, '`')); text += strspn(text, "`"))
		longest = MAX(longest, strspn(text, "`"));
	for (size_t i = 0; i <= longest; i++)
		buf_putc(out, '`');
}

void markdown_code(struct buf *out, const char *text)
{
	struct buf visible = { 0 };

	quote_visible(&visible, *text ? text : " ");
	text = buf_text(&visible);
	/* A reader takes one space off each end. */
	const char *padding = *text == '`' || has_suffix(text, "`") ? " " : "";
	add_fence(out, text);
	buf_puts(out, padding);
	for (const char *next = text; *next; next++)
		buf_add(out, *next == '|' ? "\\|" : next, *next == '|' ? 2 : 1);
	buf_puts(out, padding);
	add_fence(out, text);
	out->failed |= visible.failed;
	buf_free(&visible);
}
