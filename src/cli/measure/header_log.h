/* Adding to a file that has a header and that other runs share, as with -a --csv. */
#ifndef TIMEM_CLI_MEASURE_HEADER_LOG_H
#define TIMEM_CLI_MEASURE_HEADER_LOG_H

#include "cli/sink.h"
#include "output/output.h"

/* Fails if the sink has a header that the format cannot follow. */
int header_log_check(const struct sink *sink, const struct output_format *format,
		     struct error *err);
/* The same for a file that is to be opened later, and may not exist yet. */
int header_log_check_path(const char *path, const struct output_format *format, struct error *err);

/* Has the format write the record, under the header if the file has one. It is the sink's last
 * write. */
int header_log_write(struct sink *sink, const struct output_format *format, struct output *output,
		     const struct record *record, struct error *err);

#endif
