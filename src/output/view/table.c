#include "config.h"

#include "output/view/table.h"

#include "base/quote.h"
#include "output/view/counters.h"

#include <stdlib.h>

struct quantity table_whole(double value)
{
	return units_plain(value, 0);
}

struct quantity table_count(double value)
{
	return units_si(value, "");
}

struct quantity table_factor(double value)
{
	return units_printf(value < 1e6 ? "%.2f" : "%.2e", value);
}

struct quantity table_percent(double value)
{
	return units_printf("%.0f%%", value);
}

struct quantity table_share(double percent)
{
	return units_printf("%.1f%%", percent);
}

struct buf *table_row(struct table *table)
{
	struct table_row *row = APPEND(table->rows, table->row_count,
				       (struct table_row){ .first_cell = table->cell_count });
	return row ? &row->name : NULL;
}

void table_cell(struct table *table, const char *heading, double value,
		struct quantity (*format)(double))
{
	size_t index = table->cell_count - table->rows[table->row_count - 1].first_cell;

	if (index == table->column_count) {
		if (!APPEND(table->columns, table->column_count, (struct table_column){ 0 }))
			return;
		quote_visible(&table->columns[index].heading, heading);
	}
	struct table_cell *cell = APPEND(table->cells, table->cell_count,
					 (struct table_cell){ .column = index, .value = value });
	struct table_column *column = &table->columns[index];
	if (cell && measured(value)) {
		cell->figure = format(value);
		column->width =
			MAX(MAX(column->width, column->heading.len), strlen(cell->figure.text));
	}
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
			values[i] = stride_at(first, stride, i);
		qsort(values, count, sizeof(*values), descending);
		least = values[most - 1];
	}
	free(values);
	return least;
}

void choose_greatest(bool *chosen, const double *first, size_t stride, size_t count, size_t most)
{
	double least = table_threshold(first, stride, count, most);
	size_t left = most;

	/* Those that tie for the last place get what room remains. */
	for (int ties = 0; ties < 2; ties++) {
		for (size_t i = 0; i < count && left > 0; i++) {
			double value = fold(FOLD_MAX, 0, stride_at(first, stride, i));
			if (ties ? value == least : value > least) {
				chosen[i] = true;
				left--;
			}
		}
	}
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

static struct quantity nanoseconds(double value)
{
	return units_seconds(value / 1e9);
}

table_formatter *figure_format(const char *name)
{
	int metric = metric_find(name);

	if (metric >= 0)
		return table_format(metric_info[metric].unit);
	return counter_is_clock(name) ? nanoseconds : table_count;
}
