/* Cells of CSV (RFC 4180, with LF). */
#ifndef TIMEM_OUTPUT_CSV_CSV_H
#define TIMEM_OUTPUT_CSV_CSV_H

#include "record/record.h"

/* One cell of text. What a spreadsheet would take for a formula gets an apostrophe in front. */
void csv_text(struct buf *out, const char *text);

/* An unmeasured value leaves the cell empty. */
void csv_number(struct buf *out, double value, int decimals);

/* Adds a comma and a name for each attribute of the record. */
void csv_attribute_names(struct buf *out, const struct record *record);

/* A run's cells for the columns of a header. One that timem does not know stays empty. */
void csv_cells(struct buf *out, const char *header, const struct record *run);

#endif
