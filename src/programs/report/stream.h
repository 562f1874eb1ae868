/* Reads a file in chunks as UTF-8. The file may also be UTF-16, as Windows shells write. */
#ifndef TIMEM_PROGRAMS_REPORT_STREAM_H
#define TIMEM_PROGRAMS_REPORT_STREAM_H

#include "base/buf.h"
#include "base/error.h"

#include <iconv.h>

/* Starts zeroed, except for `fd`. */
struct stream {
	int fd;
	bool knows_encoding, has_ended;
	iconv_t converter;  /* NULL for UTF-8 */
	struct error error; /* `cause` is set if the file could not be read to its end */
	char rest[4];       /* the start of a character that the last read cut in two */
	size_t rest_len;
};

/* Adds at least a byte to `text`; false at the end. A byte-order mark is converted, not dropped. */
bool stream_more(struct stream *stream, struct buf *text);
/* Leaves `fd` open. */
void stream_free(struct stream *stream);

#endif
