#include "config.h"

#include "output/text/lines.h"

#include "base/quote.h"

#define LABEL_WIDTH 9
#define FIGURE_WIDTH 10

void lines_styled(struct lines *lines, enum emphasis emphasis, const char *text)
{
	static const char *const codes[] = {
		[EMPHASIS_FAINT] = "2",
		[EMPHASIS_STRONG] = "1",
		[EMPHASIS_ALARM] = "1;31",
	};
	bool styled = lines->colour && emphasis != EMPHASIS_NONE;

	if (styled)
		buf_printf(lines->out, "\033[%sm", codes[emphasis]);
	quote_visible(lines->out, text);
	if (styled)
		buf_puts(lines->out, "\033[0m");
}

void line_begin(struct lines *lines, const char *label, const char *figure)
{
	lines->padding = 0;
	lines->has_detail = false;
	if (lines->in_cells) {
		buf_putc(lines->out, CELLS_LABELLED);
		quote_visible(lines->out, label);
		buf_puts(lines->out, CELL_END);
		quote_visible(lines->out, figure ? figure : "");
		buf_puts(lines->out, CELL_END);
		return;
	}
	buf_puts(lines->out, "  ");
	lines_styled(lines, EMPHASIS_FAINT, label);
	buf_printf(lines->out, "%*s", (int)excess(LABEL_WIDTH, strlen(label)) + 1, "");
	if (figure) {
		lines_styled(lines, EMPHASIS_STRONG, figure);
		lines->padding = excess(FIGURE_WIDTH, strlen(figure)) + 1;
	}
}

void line_detail(struct lines *lines, const char *separator, const char *format, ...)
{
	struct buf text = { 0 };

	if (lines->has_detail)
		buf_puts(lines->out, separator);
	else
		buf_printf(lines->out, "%*s", (int)lines->padding, "");
	lines->has_detail = true;
	BUF_ADD_ARGUMENTS(&text, format);
	quote_visible(lines->out, buf_text(&text));
	buf_free(&text);
}

void line_end(struct lines *lines)
{
	buf_putc(lines->out, '\n');
}
