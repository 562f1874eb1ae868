/* Showing bytes that came from a user or a process, which may be anything, as harmless text. */
#ifndef TIMEM_BASE_QUOTE_H
#define TIMEM_BASE_QUOTE_H

#include "base/buf.h"

/* The length of the well-formed UTF-8 character at `text`, with its code point; else 0. */
size_t utf8_decode(const char *text, uint32_t *code);
bool utf8_valid(const char *text);

/* Adds `text` with control characters and stray bytes as \n, \t or \xNN. */
void quote_visible(struct buf *out, const char *text);

/* Adds `word` as bash would read it back: bare, in '...', or in $'...' if it needs escapes. */
void quote_shell(struct buf *out, const char *word);

#endif
