/* Tables on a page. */
#ifndef TIMEM_OUTPUT_HTML_HTML_TABLE_H
#define TIMEM_OUTPUT_HTML_HTML_TABLE_H

#include "output/view/table.h"

struct html_table_style {
	const char *names; /* the heading of the rows' names */
	const char *bars;  /* the heading of a column whose figures get a bar; or NULL */
	const char *order; /* that of the column by which the rows already descend; or NULL */
	bool fixed;        /* the order of the rows means something, so they cannot be sorted */
	bool has_total;    /* in the last row */
	const struct buf *tips; /* for each row, the text to show over its name; or NULL */
	size_t count;           /* of the things that the rows were chosen from; or 0 */
};

/* Writes and frees the table. */
void html_table(struct buf *out, struct table *table, const struct html_table_style *style);

/* For a table that holds more than figures. `headings` is markup, and the caller adds the rows. */
void html_table_begin(struct buf *out, const char *label, const char *headings);
/* Starts a row with its name. */
void html_table_row(struct buf *out, const char *name);
/* Adds a cell for each value, with a dash for one that is unmeasured. */
void html_table_cells(struct buf *out, const double *values, size_t count, table_formatter *format);
/* A whole row of a name and some text. */
void html_table_words(struct buf *out, const char *name, const char *text);
void html_table_end(struct buf *out);

#endif
