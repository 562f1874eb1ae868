#include "config.h"

#include "programs/report/splitter.h"

#include "programs/report/foreign.h"
#include "record/json/read.h"

/* A series of 100,000 runs has 300 MiB. */
#define LONGEST_RECORD_MIB 512
#define LONGEST_RECORD (LONGEST_RECORD_MIB * MIB)
#define DEEPEST_NESTING 64

#define BYTE_ORDER_MARK "\xef\xbb\xbf"
#define LONGEST_LOOK_AHEAD (4 * KIB)
#define END (-1)

static bool load(struct splitter *s, size_t offset)
{
	if (s->at > 0) {
		memmove(s->text.data, s->text.data + s->at, s->text.len - s->at);
		buf_truncate(&s->text, s->text.len - s->at);
		s->at = 0;
	}
	while (offset >= s->text.len)
		if (!stream_more(&s->stream, &s->text))
			return false;
	return true;
}

static inline int peek(struct splitter *s, size_t offset)
{
	if (s->at + offset >= s->text.len && !load(s, offset))
		return END;
	return (unsigned char)s->text.data[s->at + offset];
}

static bool is_space(int byte)
{
	return byte == ' ' || byte == '\n' || byte == '\r' || byte == '\t';
}

static bool comes_next(struct splitter *s, size_t offset, const char *text)
{
	for (; *text; text++)
		if (peek(s, offset++) != (unsigned char)*text)
			return false;
	return true;
}

/* The offset of what follows the next byte and any white space. */
static size_t second_token(struct splitter *s)
{
	size_t offset = 1;

	while (offset < LONGEST_LOOK_AHEAD && is_space(peek(s, offset)))
		offset++;
	return offset;
}

static void advance(struct splitter *s)
{
	int byte = peek(s, 0);

	s->at++;
	s->column++;
	if (!is_space(byte)) {
		s->previous = byte;
		s->line_has_text = true;
	} else if (byte == '\n' || (byte == '\r' && peek(s, 0) != '\n')) {
		s->line_ends++;
		s->column = 0;
		s->line_has_text = false;
	}
}

/* Advances over `len` bytes that are loaded already. The last must not be white space. */
static void advance_over(struct splitter *s, size_t len)
{
	const char *next = s->text.data + s->at, *end = next + len;

	for (; (next = memchr(next, '\n', end - next)); next++)
		s->line_ends++;
	s->at += len;
	s->previous = (unsigned char)end[-1];
	s->line_has_text = true;
}

/* Concatenated files have marks in the middle. */
static bool skip_byte_order_mark(struct splitter *s)
{
	bool found = comes_next(s, 0, BYTE_ORDER_MARK);

	s->at += found ? strlen(BYTE_ORDER_MARK) : 0;
	return found;
}

/* Skips what may stand between objects: white space, commas, and the brackets of lists. */
static void skip_between(struct splitter *s)
{
	for (int byte; (byte = peek(s, 0)) != END;) {
		if (skip_byte_order_mark(s))
			continue;
		int next = byte == '[' ? peek(s, second_token(s)) : END;
		if (next == '{' || next == ']' || (next == '[' && s->open_arrays < DEEPEST_NESTING))
			s->open_arrays++;
		else if (byte == ']' && s->open_arrays > 0)
			s->open_arrays--;
		else if (!is_space(byte) && byte != ',')
			return;
		advance(s);
	}
}

/*
 * Where to resume after an error. A record or a list of them may start a line, indented by at most
 * `indent`. A record may also have been appended to a line that was cut short, and is then known by
 * its first member, "format". The runs of a series start so too, but follow '[' or ','.
 */
static bool starts_record(struct splitter *s, size_t indent)
{
	bool starts_line = !s->line_has_text && s->column <= indent;

	if (peek(s, 0) == '[')
		return starts_line && peek(s, second_token(s)) == '{';
	return peek(s, 0) == '{' && (starts_line || (s->previous != '[' && s->previous != ',' &&
						     comes_next(s, second_token(s), "\"format\"")));
}

/* Skips at least a byte; in the middle of a line, up to the next brace, blank or mark. */
static size_t skip_some(struct splitter *s)
{
	size_t len = s->line_has_text ? strcspn(s->text.data + s->at, "{ \t\r\n\xef") : 0;

	if (len > 0)
		advance_over(s, len);
	else
		advance(s);
	while (skip_byte_order_mark(s))
		;
	return MAX(len, 1);
}

static void skip_to_record(struct splitter *s, struct error *err)
{
	size_t indent = s->line_has_text ? 0 : s->column, skipped = 0;

	s->has_skipped = true;
	do {
		s->has_ended = (skipped += skip_some(s)) > LONGEST_RECORD;
	} while (!s->has_ended && peek(s, 0) != END && !starts_record(s, indent));
	if (s->has_ended) {
		struct error first = *err;
		error_set(err, 0, "%s; the rest of the file is not read", first.text);
	}
}

/* The offset of the closing quote; or else of the end of the line or file, or past the limit. */
static size_t string_end(struct splitter *s, size_t offset)
{
	for (int byte;
	     (byte = peek(s, ++offset)) != '"' && byte >= ' ' && offset <= LONGEST_RECORD;) {
		if (byte == '\\')
			offset += peek(s, offset + 1) >= ' ';
		else
			offset += strcspn(s->text.data + s->at + offset, "\"\\\n\r") - 1;
	}
	return offset;
}

/* Sets `len` to the length of the next object. jansson checks the rest of its syntax. */
static int find_object_end(struct splitter *s, size_t *len, struct error *err)
{
	size_t depth = 0;
	bool expects_value = true;

	for (size_t offset = 0; offset <= LONGEST_RECORD; offset++) {
		int byte = peek(s, offset);
		bool opens = byte == '{' || byte == '[';
		if (is_space(byte))
			continue;
		if (byte == END || ((opens || byte == '"') && !expects_value))
			return error_set(err, 0, "the record is cut short, or is not JSON");
		if (byte == '"' && peek(s, offset = string_end(s, offset)) < ' ')
			return error_set(err, 0, "the record is cut short, in a string");
		if (opens && ++depth > DEEPEST_NESTING)
			return error_set(err, 0, NOT_A_RECORD ": it is nested more than %d deep",
					 DEEPEST_NESTING);
		if ((byte == '}' || byte == ']') && --depth == 0) {
			*len = offset + 1;
			return 0;
		}
		expects_value = opens || byte == ',' || byte == ':';
	}
	return error_set(err, 0, "the record is longer than %d MiB", LONGEST_RECORD_MIB);
}

static int finish(struct splitter *s, struct error *err)
{
	s->has_ended = true;
	if (s->stream.error.cause != 0) {
		*err = s->stream.error;
		return -1;
	}
	if (s->open_arrays > 0 && !s->has_skipped)
		return error_set(err, 0, "the list of records is cut short");
	return 0;
}

int splitter_next(struct splitter *s, struct object_text *object, struct error *err)
{
	if (s->has_ended)
		return 0;
	skip_between(s);
	*object = (struct object_text){ .line = s->line_ends + 1 };
	if (peek(s, 0) == END)
		return finish(s, err);
	if (peek(s, 0) != '{') {
		foreign_describe(s->text.data + s->at, s->text.len - s->at, err);
	} else if (find_object_end(s, &object->len, err) == 0) {
		object->text = s->text.data + s->at;
		advance_over(s, object->len);
		return 1;
	}
	/* The record is not cut short, only the reading of it. */
	if (s->stream.error.cause != 0 && peek(s, 0) == '{' && s->text.failed)
		return finish(s, err);
	skip_to_record(s, err);
	return -1;
}

void splitter_free(struct splitter *s)
{
	stream_free(&s->stream);
	buf_free(&s->text);
}
