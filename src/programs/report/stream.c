#include "config.h"

#include "programs/report/stream.h"

#include <errno.h>
#include <poll.h>
#include <unistd.h>

#define CHUNK_SIZE (64 * KIB)

/* Without a byte-order mark, JSON still starts with ASCII, which in UTF-16 has one zero byte. */
static int open_converter(struct stream *stream, const char *start)
{
	bool little_endian = memcmp(start, "\xff\xfe", 2) == 0 || (start[0] && !start[1]);
	bool big_endian = memcmp(start, "\xfe\xff", 2) == 0 || (!start[0] && start[1]);

	stream->knows_encoding = true;
	if (!little_endian && !big_endian)
		return 0;
	iconv_t converter = iconv_open("UTF-8", big_endian ? "UTF-16BE" : "UTF-16LE");
	if ((intptr_t)converter == -1)
		return error_set(&stream->error, errno,
				 "it is UTF-16, which iconv cannot read here");
	stream->converter = converter;
	return 0;
}

/* Returns how many bytes at the end of `bytes` are left for the next call. */
static size_t decode(struct stream *stream, struct buf *text, char *bytes, size_t len)
{
	if (!stream->knows_encoding && len < 2)
		return len;
	if (!stream->knows_encoding && open_converter(stream, bytes) < 0)
		return 0;
	if (!stream->converter) {
		buf_add(text, bytes, len);
		return 0;
	}
	while (buf_reserve(text, 2 * len)) {
		char *out = text->data + text->len;
		size_t room = 2 * len;
		size_t result = iconv(stream->converter, &bytes, &len, &out, &room);
		text->len = out - text->data;
		*out = '\0';
		if (result != (size_t)-1 || errno != EILSEQ)
			return len;
		/* An unpaired surrogate becomes invalid UTF-8, so that only its record is lost. */
		buf_puts(text, "\xed\xa0\x80");
		bytes += 2;
		len -= 2;
	}
	return 0;
}

/* Waits even if someone has made the descriptor non-blocking. */
static ssize_t read_some(int fd, void *bytes, size_t size)
{
	struct pollfd readable = { .fd = fd, .events = POLLIN };
	ssize_t len;

	while ((len = read(fd, bytes, size)) < 0 && (errno == EAGAIN || errno == EINTR))
		poll(&readable, 1, -1);
	return len;
}

bool stream_more(struct stream *stream, struct buf *text)
{
	char bytes[CHUNK_SIZE];
	size_t before = text->len;

	while (text->len == before && !stream->has_ended) {
		size_t len = stream->rest_len;
		memcpy(bytes, stream->rest, len);
		ssize_t more = read_some(stream->fd, bytes + len, sizeof(bytes) - len);
		int cause = more < 0 ? errno : 0;
		if (more > 0) {
			len += more;
			stream->rest_len = decode(stream, text, bytes, len);
			memcpy(stream->rest, bytes + len - stream->rest_len, stream->rest_len);
		} else {
			/* An incomplete last character is passed on, for the caller to refuse. */
			buf_add(text, bytes, len);
		}
		if (text->failed || cause != 0)
			error_set(&stream->error, text->failed ? ENOMEM : cause, "cannot read it");
		stream->has_ended = more <= 0 || stream->error.cause != 0;
	}
	return text->len > before;
}

void stream_free(struct stream *stream)
{
	if (stream->converter)
		iconv_close(stream->converter);
}
