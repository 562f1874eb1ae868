/* Adding rows to a CSV file that other runs share, at the same time or months apart. */
#ifndef TIMEM_CLI_MEASURE_CSV_LOG_H
#define TIMEM_CLI_MEASURE_CSV_LOG_H

#include "cli/sink.h"
#include "record/record.h"

/* Fails if the sink is a log of something else. */
int csv_log_check(const struct sink *sink, struct error *err);
/* The same for a file that is to be opened later, and may not exist yet. */
int csv_log_check_path(const char *path, struct error *err);

/*
 * Writes the rows, in the columns that the file has, after a header if it has none. It is the
 * sink's last write. `left_out` gets the names of the counters that have no column.
 */
int csv_log_write(struct sink *sink, const struct record *record, struct buf *left_out,
		  struct error *err);

#endif
