/* Rows of the timeline, for the outputs that are written while the job runs. */
#ifndef TIMEM_OUTPUT_CSV_TIMELINE_H
#define TIMEM_OUTPUT_CSV_TIMELINE_H

#include "base/buf.h"
#include "record/record.h"

/* --timeline. An unmeasured cell is empty. */
void progress_csv_header(struct buf *out);
void progress_csv_row(struct buf *out, const struct row *row);

/* --live: one line of plain ASCII, without its newline. */
void progress_line(struct buf *out, const struct record *record, const struct row *row);

#endif
