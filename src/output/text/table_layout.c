/* A table under the report. The names end the rows, where their width cannot upset the columns. */
#include "config.h"

#include "output/text/lines.h"

static void add_padded(struct buf *out, const struct table_column *column, const char *text)
{
	if (column->width > 0)
		buf_printf(out, "  %*s", (int)column->width, text);
}

static void add_headings(const struct table *table, struct lines *lines,
			 const char *heading_of_names)
{
	struct buf text = { 0 };

	for (size_t i = 0; i < table->column_count; i++)
		add_padded(&text, &table->columns[i], buf_text(&table->columns[i].heading));
	buf_printf(&text, "  %s", heading_of_names);
	line_end(lines);
	lines_styled(lines, EMPHASIS_FAINT, buf_text(&text));
	line_end(lines);
	buf_free(&text);
}

void table_finish(struct table *table, struct lines *lines, const char *heading_of_names)
{
	if (table->row_count > 0)
		add_headings(table, lines, heading_of_names);
	for (size_t row = 0; row < table->row_count; row++) {
		for (size_t i = table->rows[row].first_cell; i < table_row_end(table, row); i++)
			add_padded(lines->out, &table->columns[table->cells[i].column],
				   table->cells[i].figure.text);
		buf_printf(lines->out, "  %s\n", buf_text(&table->rows[row].name));
	}
	table_free(table);
}

void table_finish_some(struct table *table, struct lines *lines, const char *heading, size_t count)
{
	size_t hidden = count - table->row_count;

	table_finish(table, lines, heading);
	if (hidden > 0)
		buf_printf(lines->out, "  (%zu more in the record of --json)\n", hidden);
}

void lines_say_folded(struct lines *lines, size_t count)
{
	if (count > 0)
		buf_printf(lines->out, "  (%zu more with --all)\n", count);
}
