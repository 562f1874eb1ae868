/*
 * Growing text and arrays. A zeroed buf is empty. When memory runs out the buf keeps what it has
 * and sets `failed`, so that a writer checks once, at the end.
 */
#ifndef TIMEM_BASE_BUF_H
#define TIMEM_BASE_BUF_H

#include "base/util.h"

#include <stdarg.h>

struct buf {
	char *data; /* NUL-terminated, or NULL before the first addition */
	size_t len;
	size_t capacity;
	bool failed;
};

/* Makes room for `more` bytes after `len`, and for a NUL after those. */
bool buf_reserve(struct buf *b, size_t more);
void buf_add(struct buf *b, const void *bytes, size_t len);
void buf_puts(struct buf *b, const char *text);
void buf_putc(struct buf *b, char c);
void buf_printf(struct buf *b, const char *format, ...) PRINTF_LIKE(2, 3);
void buf_vprintf(struct buf *b, const char *format, va_list args) PRINTF_LIKE(2, 0);
/* In a function like printf, whose last named parameter is `format`: adds its text. */
#define BUF_ADD_ARGUMENTS(b, format)           \
	do {                                   \
		va_list args_;                 \
		va_start(args_, format);       \
		buf_vprintf(b, format, args_); \
		va_end(args_);                 \
	} while (0)
/* Adds the words of a NULL-terminated list, with one space between them. */
void buf_join(struct buf *b, char *const *words);
void buf_truncate(struct buf *b, size_t len);
const char *buf_text(const struct buf *b);
void buf_free(struct buf *b);

/*
 * Returns `items`, moved if need be, with room for one more than `count` elements, the new one
 * zeroed. Returns NULL, and leaves `items` alone, when memory runs out. The capacity is implied by
 * the count, so the array must grow by this function alone.
 */
void *array_grow(void *items, size_t count, size_t size);

/* Adds a value to such an array, and gives the new element; NULL, with nothing changed, if memory
 * runs out. */
#define APPEND(items, count, ...)                                                    \
	__extension__({                                                              \
		__typeof__(items) new_ = array_grow(items, count, sizeof(*(items))); \
		if (new_) {                                                          \
			(items) = new_;                                              \
			*(new_ += (count)) = (__VA_ARGS__);                          \
			(count)++;                                                   \
		}                                                                    \
		new_;                                                                \
	})

#endif
