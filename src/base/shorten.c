#include "config.h"

#include "base/shorten.h"

static bool continues_character(char byte)
{
	return (byte & 0xc0) == 0x80;
}

size_t shorten_length(const char *text, size_t most)
{
	size_t len = strnlen(text, most);

	while (len > 0 && continues_character(text[len]))
		len--;
	return len;
}

void shorten(struct buf *out, const char *text, size_t most)
{
	size_t len = strlen(text), head = most / 3;

	if (len <= most) {
		buf_puts(out, text);
		return;
	}
	const char *tail = text + len - (most - head);
	while (continues_character(*tail))
		tail++;
	buf_printf(out, "%.*s ... %s", (int)shorten_length(text, head), text, tail);
}
