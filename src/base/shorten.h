/* Text of any length, for a place that has little room. */
#ifndef TIMEM_BASE_SHORTEN_H
#define TIMEM_BASE_SHORTEN_H

#include "base/buf.h"

/*
 * Adds `text`, less its middle if it has more than `most` bytes: a compiler's command names the
 * program first and the file last. No character is cut in two.
 */
void shorten(struct buf *out, const char *text, size_t most);
/* How many bytes of `text` are whole characters within its first `most`. */
size_t shorten_length(const char *text, size_t most);

#endif
