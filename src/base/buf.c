#include "config.h"

#include "base/buf.h"

#include <stdio.h>
#include <stdlib.h>

#define FIRST_TEXT_CAPACITY 256

bool buf_reserve(struct buf *b, size_t more)
{
	if (b->failed)
		return false;
	if (b->data && more < b->capacity - b->len)
		return true;

	size_t capacity = MAX(MAX(b->capacity * 2, FIRST_TEXT_CAPACITY), b->len + more + 1);
	char *data = more < SIZE_MAX / 4 ? realloc(b->data, capacity) : NULL;
	if (!data) {
		b->failed = true;
		return false;
	}
	data[b->len] = '\0';
	b->data = data;
	b->capacity = capacity;
	return true;
}

void buf_add(struct buf *b, const void *bytes, size_t len)
{
	if (!buf_reserve(b, len))
		return;
	memcpy(b->data + b->len, bytes, len);
	b->len += len;
	b->data[b->len] = '\0';
}

void buf_puts(struct buf *b, const char *text)
{
	buf_add(b, text, strlen(text));
}

void buf_putc(struct buf *b, char c)
{
	if (!buf_reserve(b, 1))
		return;
	b->data[b->len++] = c;
	b->data[b->len] = '\0';
}

void buf_vprintf(struct buf *b, const char *format, va_list args)
{
	va_list again;

	if (!buf_reserve(b, 0))
		return;
	va_copy(again, args);
	size_t room = b->capacity - b->len;
	int len = vsnprintf(b->data + b->len, room, format, args);
	if (len >= 0 && (size_t)len >= room)
		len = buf_reserve(b, len) ? vsnprintf(b->data + b->len, len + 1, format, again)
					  : -1;
	va_end(again);
	if (len >= 0)
		b->len += len;
	else
		b->failed = true;
	b->data[b->len] = '\0';
}

void buf_printf(struct buf *b, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	buf_vprintf(b, format, args);
	va_end(args);
}

void buf_join(struct buf *b, char *const *words)
{
	for (char *const *word = words; *word; word++) {
		if (word != words)
			buf_putc(b, ' ');
		buf_puts(b, *word);
	}
}

void buf_truncate(struct buf *b, size_t len)
{
	if (len < b->len) {
		b->len = len;
		b->data[len] = '\0';
	}
}

const char *buf_text(const struct buf *b)
{
	return b->data ? b->data : "";
}

void buf_free(struct buf *b)
{
	free(b->data);
	*b = (struct buf){ 0 };
}

void *array_grow(void *items, size_t count, size_t size)
{
	bool power_of_two = (count & (count - 1)) == 0;

	if (power_of_two) {
		if (count > SIZE_MAX / 4 / size)
			return NULL;
		items = realloc(items, MAX(count * 2, 1) * size);
	}
	if (items)
		memset((char *)items + count * size, 0, size);
	return items;
}
