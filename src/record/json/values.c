#include "config.h"

#include "record/json/values.h"

#include "base/calendar.h"
#include "base/clock.h"
#include "base/quote.h"

#include <stdlib.h>

/* Sums over a million ranks for a month. */
#define MOST_SECONDS 3e12
#define MOST_AMOUNT 4e18

#define EPOCH "1970-01-01T00:00:00"
#define DATE_LENGTH 10

double most_of(const struct field *field)
{
	if (field->most > 0)
		return field->most;
	return field->unit == UNIT_SECONDS ? MOST_SECONDS : MOST_AMOUNT;
}

/* "Z", "+05:30", "-0500" or nothing, as seconds east of UTC. */
static bool parse_zone(const char *text, int64_t *east_s)
{
	struct tm parts = { 0 };

	*east_s = 0;
	if (!*text || same(text, "Z"))
		return true;
	const char *rest = strptime(text + 1, strchr(text, ':') ? "%H:%M" : "%H%M", &parts);
	*east_s = (*text == '-' ? -60 : 60) * (parts.tm_hour * 60 + parts.tm_min);
	return strchr("+-", *text) && rest && !*rest;
}

/* timem writes UTC, but a tool that parses dates may write them back in its own zone. */
int64_t member_date(const json_t *object, const char *key)
{
	char text[64], *fraction = text + strlen(EPOCH);
	int64_t east_s;

	snprintf(text, sizeof(text), "%s", member_text(object, key));
	if (strlen(text) < strlen(EPOCH) ||
	    !parse_zone(fraction + strspn(fraction, ".0123456789"), &east_s))
		return -1;
	if (text[DATE_LENGTH] == ' ')
		text[DATE_LENGTH] = 'T';
	int64_t ns = calendar_parse_rfc3339(text);
	/* That is how a start that is not known is written, in whatever zone it is now. */
	if (ns == 0)
		return after_prefix(text, EPOCH) || after_prefix(text, "1969-12-31T") ? 0 : -1;
	return MAX(ns - east_s * SECOND, 0);
}

/* The byte above ASCII whose escape starts `text`, or 0. */
static char escaped_byte(const char *text)
{
	if (text[0] != '\\' || text[1] != 'x' || !text[2] || !strchr("89abcdef", text[2]) ||
	    !text[3] || !strchr("0123456789abcdef", text[3]))
		return '\0';
	const char digits[] = { text[2], text[3], '\0' };
	return (char)strtol(digits, NULL, 16);
}

const char *text_bytes(const char *text)
{
	char *bytes = strstr(text, "\\x") ? arena_take(strlen(text) + 1) : NULL, *end = bytes;
	size_t escapes = 0, strays = 0;
	uint32_t code;

	if (!bytes)
		return text;
	for (const char *next = text; *next;) {
		char byte = escaped_byte(next);
		*end++ = byte ? byte : *next;
		next += byte ? strlen("\\xNN") : 1;
		escapes += byte != '\0';
	}
	*end = '\0';
	for (size_t len, at = 0; bytes[at]; at += MAX(len, 1))
		strays += (len = utf8_decode(bytes + at, &code)) == 0;
	/* Bytes that make a character would not have been escaped: the name really is spelt so. */
	return strays == escapes ? bytes : text;
}

const json_t *member_named(const json_t *object, const char *name)
{
	struct buf key = { 0 };
	uint32_t code;

	if (utf8_valid(name))
		return json_object_get(object, name);
	for (size_t len; *name; name += MAX(len, 1)) {
		if ((len = utf8_decode(name, &code)) > 0)
			buf_add(&key, name, len);
		else
			buf_printf(&key, "\\x%02x", (unsigned char)*name);
	}
	const json_t *member = json_object_get(object, buf_text(&key));
	buf_free(&key);
	return member;
}
