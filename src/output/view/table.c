#include "config.h"

#include "output/view/table.h"

#include "base/quote.h"

#include <stdio.h>
#include <stdlib.h>

struct quantity table_whole(double value)
{
	return units_plain(value, 0);
}

struct quantity table_count(double value)
{
	return units_si(value, "");
}

struct quantity table_percent(double value)
{
	struct quantity result;

	snprintf(result.text, sizeof(result.text), "%.0f%%", value);
	return result;
}

struct buf *table_row(struct table *table)
{
	struct table_row *rows = array_grow(table->rows, table->row_count, sizeof(*rows));

	if (!rows)
		return NULL;
	table->rows = rows;
	rows[table->row_count].first_cell = table->cell_count;
	return &rows[table->row_count++].name;
}

static bool add_column(struct table *table, const char *heading)
{
	struct table_column *columns =
		array_grow(table->columns, table->column_count, sizeof(*columns));

	if (!columns)
		return false;
	table->columns = columns;
	quote_visible(&columns[table->column_count++].heading, heading);
	return true;
}

void table_cell(struct table *table, const char *heading, double value,
		struct quantity (*format)(double))
{
	size_t index = table->cell_count - table->rows[table->row_count - 1].first_cell;

	if (index == table->column_count && !add_column(table, heading))
		return;
	struct table_cell *cells = array_grow(table->cells, table->cell_count, sizeof(*cells));
	if (!cells)
		return;
	table->cells = cells;
	struct table_cell *cell = &cells[table->cell_count++];
	struct table_column *column = &table->columns[index];
	cell->column = index;
	cell->value = value;
	if (measured(value)) {
		cell->figure = format(value);
		column->width =
			MAX(MAX(column->width, column->heading.len), strlen(cell->figure.text));
	}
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

void table_free(struct table *table)
{
	for (size_t row = 0; row < table->row_count; row++)
		buf_free(&table->rows[row].name);
	for (size_t i = 0; i < table->column_count; i++)
		buf_free(&table->columns[i].heading);
	free(table->cells);
	free(table->rows);
	free(table->columns);
	*table = (struct table){ 0 };
}

void table_finish_some(struct table *table, struct lines *lines, const char *heading, size_t count)
{
	size_t hidden = count - table->row_count;

	table_finish(table, lines, heading);
	if (hidden > 0)
		buf_printf(lines->out, "  (%zu more in the record of --json)\n", hidden);
}

static int descending(const void *left, const void *right)
{
	const double *a = left, *b = right;
	return (fold(FOLD_MAX, 0, *a) < *b) - (*a > fold(FOLD_MAX, 0, *b));
}

double table_threshold(const double *first, size_t stride, size_t count, size_t most)
{
	double *values = count > most ? calloc(count, sizeof(*values)) : NULL, least = 0;

	if (values) {
		for (size_t i = 0; i < count; i++)
			memcpy(&values[i], (const char *)first + i * stride, sizeof(*values));
		qsort(values, count, sizeof(*values), descending);
		least = values[most - 1];
	}
	free(values);
	return least;
}

static struct quantity joules(double value)
{
	return units_si(value, "J");
}

static struct quantity watts(double value)
{
	return units_si(value, "W");
}

table_formatter *table_format(enum unit unit)
{
	switch (unit) {
	case UNIT_BYTES:
		return units_bytes;
	case UNIT_SECONDS:
		return units_seconds;
	case UNIT_PERCENT:
		return table_percent;
	case UNIT_JOULES:
		return joules;
	case UNIT_WATTS:
		return watts;
	default:
		return table_count;
	}
}
