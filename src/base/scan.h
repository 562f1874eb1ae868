/* Picking numbers out of the kernel's text. */
#ifndef TIMEM_BASE_SCAN_H
#define TIMEM_BASE_SCAN_H

#include "base/util.h"

/* Skips blanks, reads a decimal number that fits, and moves the cursor past it. */
bool scan_number(const char **cursor, uint64_t *value);

/* True if the whole of `text` is one decimal number. `text` may be NULL. */
bool scan_whole_number(const char *text, uint64_t *value);

/* Moves the cursor past blanks and then one word. */
bool scan_skip_word(const char **cursor);

/* The start of the next line, or NULL after the last. */
const char *scan_next_line(const char *line);

/* What follows `key` on the first line that starts with it, or NULL. */
const char *scan_line(const char *text, const char *key);

/* The number that follows `key` on the first line that starts with it. */
bool scan_keyed(const char *text, const char *key, uint64_t *value);

#endif
