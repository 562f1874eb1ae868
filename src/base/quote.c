#include "config.h"

#include "base/quote.h"

#include <ctype.h>

size_t utf8_decode(const char *text, uint32_t *code)
{
	static const uint32_t least[] = { 0, 0, 0x80, 0x800, 0x10000 };
	const unsigned char *bytes = (const unsigned char *)text;

	*code = bytes[0];
	if (*code < 0x80)
		return 1;
	if (*code < 0xc0 || *code >= 0xf8)
		return 0;
	size_t len = *code < 0xe0 ? 2 : *code < 0xf0 ? 3 : 4;
	*code &= 0x7f >> len;
	for (size_t i = 1; i < len; i++) {
		if ((bytes[i] & 0xc0) != 0x80)
			return 0;
		*code = *code << 6 | (bytes[i] & 0x3f);
	}
	bool surrogate = *code >= 0xd800 && *code <= 0xdfff;
	return *code < least[len] || *code > 0x10ffff || surrogate ? 0 : len;
}

bool utf8_valid(const char *text)
{
	uint32_t code;

	for (size_t len; *text; text += len) {
		len = utf8_decode(text, &code);
		if (len == 0)
			return false;
	}
	return true;
}

/* The length of the character at `text`; 0 if it is malformed, or would steer a terminal. */
static size_t printable_length(const char *text)
{
	uint32_t code;
	size_t len = utf8_decode(text, &code);
	bool control = code < 0x20 || (code >= 0x7f && code < 0xa0);
	bool reorders = (code >= 0x2028 && code <= 0x202e) || (code >= 0x2066 && code <= 0x2069);

	return control || reorders ? 0 : len;
}

static void add_escaped(struct buf *out, const char *text, const char *also)
{
	while (*text) {
		size_t len = printable_length(text);
		if (len > 0 && strchr(also, *text))
			buf_putc(out, '\\');
		if (len > 0)
			buf_add(out, text, len);
		else if (*text == '\n')
			buf_puts(out, "\\n");
		else if (*text == '\t')
			buf_puts(out, "\\t");
		else
			buf_printf(out, "\\x%02x", (unsigned char)*text);
		text += MAX(len, 1);
	}
}

void quote_visible(struct buf *out, const char *text)
{
	add_escaped(out, text, "");
}

void quote_shell(struct buf *out, const char *word)
{
	bool bare = *word != '\0', needs_escapes = false;

	for (const char *next = word; *next && !needs_escapes;) {
		size_t len = printable_length(next);
		needs_escapes = len == 0 || *next == '\'';
		bare = bare &&
		       (len > 1 || isalnum((unsigned char)*next) || strchr("%+,-./:=@_", *next));
		next += len;
	}
	if (needs_escapes) {
		buf_puts(out, "$'");
		add_escaped(out, word, "\\'");
		buf_putc(out, '\'');
	} else if (bare) {
		buf_puts(out, word);
	} else {
		buf_printf(out, "'%s'", word);
	}
}
