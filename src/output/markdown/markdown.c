/*
 * --markdown. Backslashes would not stop GitHub from making links of @name, #1 and addresses, so
 * whatever might be markup goes into a code span.
 */
#include "config.h"

#include "output/markdown/markdown.h"

#include "output/markdown/code.h"
#include "output/output.h"
#include "output/text/text.h"

#include <ctype.h>

/* Within a line of a table or a paragraph, these mean nothing to Markdown. */
static bool is_plain(const char *text)
{
	for (const char *next = text; *next; next++) {
		bool ends_word = next[1] == ' ' || next[1] == '\0';
		if (!isalnum((unsigned char)*next) && !(*next & 0x80) &&
		    !strchr(" ,.;()%+-/'=", *next) && !(*next == ':' && ends_word))
			return false;
	}
	return !strcasestr(text, "www.") && !strcasestr(text, "gh-");
}

static void add_whole(struct buf *out, const char *text)
{
	if (is_plain(text) && !strstr(text, "  "))
		buf_puts(out, text);
	else
		markdown_code(out, text);
}

/* A sentence is timem's, with some words of the user's in it. */
static void add_words(struct buf *out, char *text)
{
	for (char *word; (word = strsep(&text, " "));) {
		add_whole(out, word);
		buf_puts(out, text ? " " : "");
	}
}

/* Spaces before a name show its level in a tree. */
static void add_name(struct buf *out, const char *name)
{
	for (; *name == ' '; name++)
		buf_puts(out, "&nbsp;");
	add_whole(out, name);
}

static void add_labelled(struct buf *out, char *cells, bool is_first)
{
	const char *label = strsep(&cells, CELL_END), *figure = strsep(&cells, CELL_END);

	buf_puts(out, is_first ? "\n| | |\n|:--|:--|\n| " : "| ");
	add_whole(out, label);
	buf_puts(out, " | ");
	if (figure && *figure) {
		buf_puts(out, "**");
		add_whole(out, figure);
		buf_puts(out, cells && *cells ? "** " : "**");
	}
	add_words(out, cells);
	buf_puts(out, " |\n");
}

/* The name moves from the end to the front. */
static void add_row(struct buf *out, char *cells, bool is_heading)
{
	char *last = strrchr(cells, *CELL_END), *name = last ? last + 1 : cells;
	size_t figures = 0;

	buf_puts(out, is_heading ? "\n| " : "| ");
	if (is_heading)
		add_words(out, name);
	else
		add_name(out, name);
	for (; last && cells <= last; figures++) {
		buf_puts(out, " | ");
		add_whole(out, strsep(&cells, CELL_END));
	}
	buf_puts(out, is_heading ? " |\n|:--|" : " |\n");
	while (is_heading && figures-- > 0)
		buf_puts(out, "--:|");
	buf_puts(out, is_heading ? "\n" : "");
}

static void add_title(struct buf *out, const char *rest)
{
	struct buf code = { 0 };

	/* Outside a table, a bar needs no escape, and would keep it. */
	add_whole(&code, rest);
	buf_puts(out, "### timem: ");
	for (const char *next = buf_text(&code); *next; next++)
		if (!after_prefix(next, "\\|"))
			buf_putc(out, *next);
	buf_putc(out, '\n');
	out->failed |= code.failed;
	buf_free(&code);
}

void markdown_from_cells(struct buf *out, struct buf *cells)
{
	char *rest = cells->data, before = '\0';

	for (char *line; (line = strsep(&rest, "\n")); before = *line) {
		const char *title = after_prefix(line, "timem: ");
		if (*line == CELLS_LABELLED) {
			add_labelled(out, line + 1, before != *line);
		} else if (*line == CELLS_HEADINGS || *line == CELLS_ROW) {
			add_row(out, line + 1, *line == CELLS_HEADINGS);
		} else if (title) {
			buf_puts(out, line > cells->data ? "\n" : "");
			add_title(out, title);
		} else if (*line) {
			buf_putc(out, '\n');
			add_words(out, line + strspn(line, " "));
			buf_putc(out, '\n');
		}
	}
	/* Whatever is added to the file next must not continue a table. */
	buf_putc(out, '\n');
	out->failed |= cells->failed;
	buf_free(cells);
}

static void write_markdown(struct output *output, const struct record *record)
{
	struct buf cells = { 0 };
	struct lines lines = { .out = &cells, .in_cells = true };

	text_report(&lines, record, true);
	text_tables(&lines, record, output->options, true);
	markdown_from_cells(&output->text, &cells);
}

const struct output_format markdown_output = {
	.needs = NEED_RECORD,
	.can_append = true,
	.write = write_markdown,
	.add = write_markdown,
};
