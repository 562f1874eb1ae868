/* Lists of words, as in argv. */
#ifndef TIMEM_BASE_WORDS_H
#define TIMEM_BASE_WORDS_H

#include <stddef.h>

/*
 * `text` is words that each end in a NUL, but for the last, whose NUL may lie beyond `len`. The
 * result is freed by one call of free; NULL if memory runs out.
 */
char **words_split(const char *text, size_t len);

#endif
