#include "config.h"

#include "record/json/parse.h"

#include "base/buf.h"

#include <errno.h>

#define LONG_LIST (64 * KIB)
/* That are parsed at once. jansson needs 170 bytes for each. */
#define MOST_MILLIONS_OF_VALUES 16

/* Neither a huge number nor a NUL in a member that nobody knows is a reason to refuse. */
#define FLAGS (JSON_DECODE_INT_AS_REAL | JSON_ALLOW_NUL | JSON_DECODE_ANY)

struct span {
	const char *start, *end;
};

/* The text in hand. Like the arena, it is the only one. */
static struct {
	const char *start;
	size_t line;
	bool has_failed;
	struct error error;
} whole;

static size_t count_of(char wanted, struct span span)
{
	size_t count = 0;

	while ((span.start = memchr(span.start, wanted, span.end - span.start)))
		count++, span.start++;
	return count;
}

static json_t *fail(const char *at, int lines_on, const char *what)
{
	size_t line = whole.line + count_of('\n', (struct span){ whole.start, at }) + lines_on;

	if (whole.has_failed)
		return NULL;
	whole.has_failed = true;
	if (line > whole.line)
		error_set(&whole.error, 0, "not valid JSON, on line %zu: %s", line, what);
	else
		error_set(&whole.error, 0, "not valid JSON: %s", what);
	return NULL;
}

static const char *skip_space(const char *at, const char *end)
{
	while (at < end && (*at == ' ' || *at == '\n' || *at == '\r' || *at == '\t'))
		at++;
	return at;
}

/* Up to the colon, comma or bracket that follows a key or value. Counts the values in it. */
static struct span next_part(const char *at, const char *end, size_t *values)
{
	struct span part = { .start = skip_space(at, end) };
	size_t depth = 0;

	for (at = part.start; at < end; at++) {
		bool opens = *at == '{' || *at == '[', closes = *at == '}' || *at == ']';
		if (depth == 0 && (closes || *at == ',' || *at == ':'))
			break;
		depth = depth + opens - closes;
		*values += opens || *at == ',';
		if (*at == '"')
			while (++at < end && *at != '"')
				at += *at == '\\';
	}
	part.end = MIN(at, end);
	return part;
}

/* `text` has the lines of the file from `at` on. */
static json_t *load(struct span text, const char *at)
{
	json_error_t failure;
	json_t *value = json_loadb(text.start, text.end - text.start, FLAGS, &failure);

	return value ? value : fail(at, MAX(failure.line - 1, 0), failure.text);
}

/* No number is parsed as an integer, so one can stand for the text of an element. */
static json_t *list_of_spans(struct span list)
{
	json_t *array = json_array();
	size_t unused = 0;

	for (const char *at = list.start; *at != ']';) {
		struct span *span = arena_take(sizeof(*span));
		if (!span || json_array_append_new(array, json_integer((intptr_t)span)) < 0)
			return NULL;
		*span = next_part(at + 1, list.end, &unused);
		at = span->end;
		if (at == list.end ||
		    (*at != ',' && (*at != ']' || skip_space(at + 1, list.end) < list.end)))
			return fail(at, 0, "',' or ']' expected");
	}
	return array;
}

static bool is_long_list(struct span value)
{
	return value.end - value.start > (ptrdiff_t)LONG_LIST && *value.start == '[' &&
	       *skip_space(value.start + 1, value.end - 1) == '{';
}

/* Copies an object with its long lists emptied, and puts those into `lists`. Counts what is left.
 */
static size_t take_long_lists(struct span text, struct buf *rest, json_t *lists)
{
	const char *copied = text.start, *at = skip_space(text.start, text.end);
	size_t kept = 0;

	if (at == text.end || *at != '{')
		next_part(at, text.end, &kept);
	for (char expected = '{'; at < text.end && *at == expected; expected = ',') {
		size_t values = 1;
		struct span key = next_part(at + 1, text.end, &values);
		struct span value = next_part(MIN(key.end + 1, text.end), text.end, &values);
		const json_t *name = is_long_list(value) ? load(key, key.start) : NULL;
		at = value.end;
		kept += json_is_string(name) ? 0 : values;
		if (!json_is_string(name))
			continue;
		json_object_set_new(lists, json_string_value(name), list_of_spans(value));
		buf_add(rest, copied, value.start - copied);
		buf_puts(rest, "[]");
		for (size_t lines = count_of('\n', value); lines > 0; lines--)
			buf_putc(rest, '\n');
		copied = value.end;
	}
	if (kept <= MOST_MILLIONS_OF_VALUES * 1000000)
		buf_add(rest, copied, text.end - copied);
	return kept;
}

static json_t *parse(struct span text)
{
	if (text.end - text.start <= (ptrdiff_t)LONG_LIST)
		return load(text, text.start);
	json_t *lists = json_object(), *top = NULL;
	struct buf rest = { 0 };

	if (take_long_lists(text, &rest, lists) > MOST_MILLIONS_OF_VALUES * 1000000)
		whole.has_failed = error_set(&whole.error, 0,
					     "the record has more than %d million values outside "
					     "its lists, or in one element",
					     MOST_MILLIONS_OF_VALUES);
	else if (rest.failed)
		whole.has_failed = error_set(&whole.error, ENOMEM, "cannot hold the record");
	else if (!whole.has_failed &&
		 (top = load((struct span){ rest.data, rest.data + rest.len }, text.start)))
		json_object_update(top, lists);
	buf_free(&rest);
	return top;
}

const json_t *list_element(const json_t *list, size_t index, struct arena_mark mark)
{
	const json_t *item = whole.has_failed ? NULL : json_array_get(list, index);

	arena_release(mark);
	/* NOLINTNEXTLINE(performance-no-int-to-ptr) */
	return json_is_integer(item) ? parse(*(struct span *)(intptr_t)json_integer_value(item))
				     : item;
}

int parse_and_read(const char *text, size_t len, size_t line, json_reader *reader, void *context,
		   struct error *err)
{
	whole.start = text;
	whole.line = line;
	whole.has_failed = false;
	arena_begin();
	const json_t *top = parse((struct span){ text, text + len });
	int result = top ? reader(context, top, err) : -1;
	if (!arena_end())
		return error_set(err, ENOMEM, "cannot hold the record");
	if (whole.has_failed)
		*err = whole.error;
	return whole.has_failed ? -1 : result;
}
