#include "config.h"

#include "output/html/html_table.h"

#include "output/html/html.h"

static void open_table(struct buf *out, const char *label, bool sorts)
{
	buf_printf(out,
		   "<div class=\"scroll\" tabindex=\"0\" role=\"group\" aria-label=\"Table by %s\">"
		   "<table%s>\n<thead><tr><th scope=\"col\">%s</th>",
		   label, sorts ? " class=\"sorts\"" : "", label);
}

void html_table_begin(struct buf *out, const char *label, const char *headings)
{
	open_table(out, label, false);
	buf_printf(out, "%s</tr></thead>\n<tbody>\n", headings);
}

static void begin_row(struct buf *out, const char *name, const char *tip)
{
	size_t indent = strspn(name, " ");

	buf_puts(out, "<tr><th scope=\"row\"");
	if (indent > 0)
		buf_printf(out, " style=\"--indent:%zu\"", indent);
	if (*tip) {
		buf_puts(out, " title=\"");
		html_text(out, tip);
		buf_putc(out, '"');
	}
	buf_putc(out, '>');
	html_text(out, name + indent);
	buf_puts(out, "</th>");
}

void html_table_row(struct buf *out, const char *name)
{
	begin_row(out, name, "");
}

void html_table_cells(struct buf *out, const double *values, size_t count, table_formatter *format)
{
	for (size_t i = 0; i < count; i++)
		buf_printf(out, "<td>%s</td>", isfinite(values[i]) ? format(values[i]).text : "–");
}

void html_table_words(struct buf *out, const char *name, const char *text)
{
	html_table_row(out, name);
	buf_puts(out, "<td class=\"words\">");
	html_text(out, text);
	buf_puts(out, "</td></tr>\n");
}

void html_table_end(struct buf *out)
{
	buf_puts(out, "</tbody></table></div>\n");
}

static bool is_headed(const struct table *table, size_t column, const char *heading)
{
	return heading && same(buf_text(&table->columns[column].heading), heading);
}

static void add_row(struct buf *out, const struct table *table, size_t row,
		    const struct html_table_style *style, double full_bar)
{
	begin_row(out, buf_text(&table->rows[row].name),
		  style->tips ? buf_text(&style->tips[row]) : "");
	for (size_t i = table->rows[row].first_cell; i < table_row_end(table, row); i++) {
		const struct table_cell *cell = &table->cells[i];
		if (table->columns[cell->column].width == 0)
			continue;
		buf_puts(out, "<td");
		if (isfinite(cell->value) && !style->fixed)
			buf_printf(out, " data-value=\"%.12g\"", cell->value);
		if (is_headed(table, cell->column, style->bars) && cell->value >= 0 &&
		    cell->value <= full_bar && full_bar > 0)
			buf_printf(out, " class=\"bar\" style=\"--share:%.1f%%\"",
				   100 * (cell->value / full_bar));
		buf_printf(out, ">%s</td>", isfinite(cell->value) ? cell->figure.text : "");
	}
	buf_puts(out, "</tr>\n");
}

void html_table(struct buf *out, struct table *table, const struct html_table_style *style)
{
	size_t rows = excess(table->row_count, style->has_total);
	double full_bar = 0;

	if (rows == 0) {
		table_free(table);
		return;
	}
	for (size_t i = 0; i < table_row_end(table, rows - 1); i++)
		if (is_headed(table, table->cells[i].column, style->bars) &&
		    isfinite(table->cells[i].value))
			full_bar = MAX(full_bar, table->cells[i].value);

	open_table(out, style->names, !style->fixed && rows > 1);
	for (size_t i = 0; i < table->column_count; i++) {
		if (table->columns[i].width == 0)
			continue;
		buf_printf(out, "<th scope=\"col\"%s>",
			   is_headed(table, i, style->order) ? " aria-sort=\"descending\"" : "");
		html_text(out, buf_text(&table->columns[i].heading));
		buf_puts(out, "</th>");
	}
	buf_puts(out, "</tr></thead>\n<tbody>\n");
	for (size_t row = 0; row < rows; row++)
		add_row(out, table, row, style, full_bar);
	if (style->has_total) {
		buf_puts(out, "</tbody><tfoot>");
		add_row(out, table, rows, style, 0);
		buf_puts(out, "</tfoot></table></div>\n");
	} else {
		html_table_end(out);
	}
	if (style->count > rows)
		html_remark(out, "%zu more are in the record of --json.", style->count - rows);
	table_free(table);
}
