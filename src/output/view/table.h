/* A table of figures, for the text or the page. A column without any figure is left out. */
#ifndef TIMEM_OUTPUT_VIEW_TABLE_H
#define TIMEM_OUTPUT_VIEW_TABLE_H

#include "base/buf.h"
#include "base/units.h"
#include "record/metric.h"

/* Starts zeroed. */
struct table {
	struct table_cell {
		size_t column;
		double value;
		struct quantity figure;
	} * cells;
	size_t cell_count;
	struct table_row {
		size_t first_cell;
		struct buf name;
	} * rows;
	size_t row_count;
	struct table_column {
		struct buf heading;
		size_t width;
	} * columns;
	size_t column_count;
};

/* Starts a row, and returns its name, to be filled with text that is safe to print; or NULL. */
struct buf *table_row(struct table *table);

/* Every row gives the same headings in the same order. An unmeasured value leaves a gap. */
void table_cell(struct table *table, const char *heading, double value,
		struct quantity (*format)(double));

/* One past the row's last cell. */
static inline size_t table_row_end(const struct table *table, size_t row)
{
	return row + 1 < table->row_count ? table->rows[row + 1].first_cell : table->cell_count;
}

void table_free(struct table *table);

/* Sets `chosen` for the `most` greatest of the doubles that lie `stride` bytes apart. */
void choose_greatest(bool *chosen, const double *first, size_t stride, size_t count, size_t most);

static inline double stride_at(const double *first, size_t stride, size_t index)
{
	double value;

	memcpy(&value, (const char *)first + index * stride, sizeof(value));
	return value;
}

/* The least of the `most` greatest doubles that lie `stride` bytes apart; 0 if all of them fit. */
double table_threshold(const double *first, size_t stride, size_t count, size_t most);

/* Formats for table_cell, beside units_seconds and units_bytes. */
typedef struct quantity table_formatter(double value);
table_formatter *table_format(enum unit unit);
/* For the metric or the event of this name. */
table_formatter *figure_format(const char *name);
struct quantity table_whole(double value);
struct quantity table_count(double value);
struct quantity table_factor(double value);
struct quantity table_percent(double value);
struct quantity table_share(double percent); /* with one decimal */

#endif
