/* Not by iconv, whose modules are missing from many containers, and which stops at a fault. */
#include "config.h"

#include "programs/report/stream.h"

#include <errno.h>
#include <poll.h>
#include <unistd.h>

#define PIECE_SIZE (64 * KIB)

static void add_utf8(struct buf *text, uint32_t code)
{
	static const unsigned char marks[] = { 0, 0xc0, 0xe0, 0xf0 };
	int further = (code >= 0x80) + (code >= 0x800) + (code >= 0x10000);

	buf_putc(text, (char)(marks[further] | code >> 6 * further));
	while (further-- > 0)
		buf_putc(text, (char)(0x80 | (code >> 6 * further & 0x3f)));
}

static uint32_t unit_at(const unsigned char *bytes, bool big_endian)
{
	return (uint32_t)bytes[!big_endian] << 8 | bytes[big_endian];
}

/* Returns how many bytes it took. Half a surrogate pair becomes UTF-8 that is just as invalid. */
static size_t add_utf16(struct buf *text, const unsigned char *bytes, size_t len, bool big_endian)
{
	size_t at = 0;

	for (; at + 2 <= len; at += 2) {
		uint32_t code = unit_at(bytes + at, big_endian);
		if ((code & 0xfc00) == 0xd800) {
			if (at + 4 > len)
				break;
			uint32_t low = unit_at(bytes + at + 2, big_endian);
			if ((low & 0xfc00) == 0xdc00) {
				code = 0x10000 + ((code & 0x3ff) << 10 | (low & 0x3ff));
				at += 2;
			}
		}
		add_utf8(text, code);
	}
	return at;
}

/* Without a mark, JSON still starts with a character of ASCII, half of which is zero in UTF-16. */
static void find_encoding(struct stream *stream, const unsigned char *start)
{
	if ((start[0] == 0xff && start[1] == 0xfe) || (start[0] && !start[1]))
		stream->encoding = ENCODING_UTF16_LE;
	else if ((start[0] == 0xfe && start[1] == 0xff) || (!start[0] && start[1]))
		stream->encoding = ENCODING_UTF16_BE;
	else
		stream->encoding = ENCODING_UTF8;
}

static size_t decode(struct stream *stream, struct buf *text, const unsigned char *bytes,
		     size_t len)
{
	if (stream->encoding == ENCODING_UNKNOWN && len < 2)
		return 0;
	if (stream->encoding == ENCODING_UNKNOWN)
		find_encoding(stream, bytes);
	if (stream->encoding != ENCODING_UTF8)
		return add_utf16(text, bytes, len, stream->encoding == ENCODING_UTF16_BE);
	buf_add(text, bytes, len);
	return len;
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
	unsigned char bytes[PIECE_SIZE];
	size_t before = text->len;

	while (text->len == before && !stream->has_ended) {
		size_t len = stream->rest_len;
		memcpy(bytes, stream->rest, len);
		ssize_t more = read_some(stream->fd, bytes + len, sizeof(bytes) - len);
		if (more > 0) {
			len += more;
			size_t taken = decode(stream, text, bytes, len);
			stream->rest_len = len - taken;
			memcpy(stream->rest, bytes + taken, stream->rest_len);
		} else {
			stream->cause = more < 0 ? errno : 0;
			/* What is left is for the reader to find fault with. */
			buf_add(text, bytes, len);
		}
		if (text->failed)
			stream->cause = ENOMEM;
		stream->has_ended = more <= 0 || text->failed;
	}
	return text->len > before;
}
