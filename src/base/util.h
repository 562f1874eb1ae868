/* Small things that every part of timem uses. */
#ifndef TIMEM_BASE_UTIL_H
#define TIMEM_BASE_UTIL_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))
#define PRINTF_LIKE(format_index, first) __attribute__((format(printf, format_index, first)))
#define UNUSED __attribute__((unused))

#define MIN(a, b) ((a) < (b) ? (a) : (b))
#define MAX(a, b) ((a) > (b) ? (a) : (b))

#define KIB UINT64_C(1024)
#define MIB (1024 * KIB)
#define GIB (1024 * MIB)

/* By how much `a` exceeds `b`; 0 if it does not. */
static inline uint64_t excess(uint64_t a, uint64_t b)
{
	return a > b ? a - b : 0;
}

static inline bool same(const char *a, const char *b)
{
	return strcmp(a, b) == 0;
}

/* What follows `prefix` in `text`, or NULL if `text` starts otherwise. */
static inline const char *after_prefix(const char *text, const char *prefix)
{
	size_t len = strlen(prefix);
	return strncmp(text, prefix, len) == 0 ? text + len : NULL;
}

static inline bool has_suffix(const char *text, const char *suffix)
{
	size_t len = strlen(text), tail = strlen(suffix);
	return len >= tail && same(text + len - tail, suffix);
}

static inline const char *base_name(const char *path)
{
	const char *slash = strrchr(path, '/');
	return slash ? slash + 1 : path;
}

#endif
