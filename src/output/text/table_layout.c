/* A table under the report. The names end the rows, where their width cannot upset the columns. */
#include "config.h"

#include "output/text/lines.h"

/* A row may lack its last cells. */
static const char *table_figure(const struct table *table, size_t row, size_t column)
{
	size_t cell = table->rows[row].first_cell + column;
	return cell < table_row_end(table, row) ? table->cells[cell].figure.text : "";
}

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

static void add_cells(const struct table *table, struct lines *lines, const char *heading_of_names)
{
	struct buf *out = lines->out;

	buf_putc(out, CELLS_HEADINGS);
	for (size_t i = 0; i < table->column_count; i++)
		if (table->columns[i].width > 0)
			buf_printf(out, "%s" CELL_END, buf_text(&table->columns[i].heading));
	lines_styled(lines, EMPHASIS_NONE, heading_of_names);
	for (size_t row = 0; row < table->row_count; row++) {
		buf_printf(out, "\n%c", CELLS_ROW);
		for (size_t i = 0; i < table->column_count; i++)
			if (table->columns[i].width > 0)
				buf_printf(out, "%s" CELL_END, table_figure(table, row, i));
		buf_puts(out, buf_text(&table->rows[row].name));
	}
	line_end(lines);
}

void table_finish(struct table *table, struct lines *lines, const char *heading_of_names)
{
	if (table->row_count > 0)
		(lines->in_cells ? add_cells : add_headings)(table, lines, heading_of_names);
	for (size_t row = 0; !lines->in_cells && row < table->row_count; row++) {
		for (size_t i = 0; i < table->column_count; i++)
			add_padded(lines->out, &table->columns[i], table_figure(table, row, i));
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
