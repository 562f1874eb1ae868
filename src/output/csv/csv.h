/* Records as CSV (RFC 4180, with LF): one row a run, and columns named as in the record. */
#ifndef TIMEM_OUTPUT_CSV_CSV_H
#define TIMEM_OUTPUT_CSV_CSV_H

#include "base/buf.h"
#include "record/record.h"

/* The columns that every record has, then one for each of these events; with a newline. */
void csv_header(struct buf *out, const struct counter *events, size_t event_count);

/*
 * A row for each of the record's runs, under a header that may be an earlier run's or an earlier
 * version's. A column that the record has no figure for stays empty.
 */
void csv_rows(struct buf *out, const char *header, const struct record *record);

/* False if the first line of `text` is not a header of timem's. */
bool csv_is_header(const char *text);
bool csv_has_column(const char *header, const char *name);

/* One cell of text. What a spreadsheet would take for a formula gets an apostrophe in front. */
void csv_text(struct buf *out, const char *text);

#endif
