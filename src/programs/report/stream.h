/* A file as UTF-8, a piece at a time, whether it is that or the UTF-16 of a Windows shell. */
#ifndef TIMEM_PROGRAMS_REPORT_STREAM_H
#define TIMEM_PROGRAMS_REPORT_STREAM_H

#include "base/buf.h"

/* Starts zeroed, but for `fd`. */
struct stream {
	int fd;
	enum {
		ENCODING_UNKNOWN,
		ENCODING_UTF8,
		ENCODING_UTF16_LE,
		ENCODING_UTF16_BE
	} encoding;
	bool has_ended;
	int cause;             /* an errno value if it ended too soon */
	unsigned char rest[4]; /* the start of a character that the last read cut in two */
	size_t rest_len;
};

/* Adds at least a byte to `text`; false at the end. A byte-order mark is kept, as UTF-8's. */
bool stream_more(struct stream *stream, struct buf *text);

#endif
