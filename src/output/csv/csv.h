/* Cells of CSV (RFC 4180, with LF). */
#ifndef TIMEM_OUTPUT_CSV_CSV_H
#define TIMEM_OUTPUT_CSV_CSV_H

#include "base/buf.h"

/* One cell of text. What a spreadsheet would take for a formula gets an apostrophe in front. */
void csv_text(struct buf *out, const char *text);

/* An unmeasured value leaves the cell empty. */
void csv_number(struct buf *out, double value, int decimals);

#endif
