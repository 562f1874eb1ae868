#include "config.h"

#include "base/scan.h"

static const char *skip_blanks(const char *text)
{
	while (*text == ' ' || *text == '\t')
		text++;
	return text;
}

bool scan_number(const char **cursor, uint64_t *value)
{
	const char *first = skip_blanks(*cursor), *next = first;
	uint64_t sum = 0;

	for (; *next >= '0' && *next <= '9'; next++) {
		unsigned digit = *next - '0';
		if (sum > (UINT64_MAX - digit) / 10)
			return false;
		sum = sum * 10 + digit;
	}
	if (next == first)
		return false;
	*value = sum;
	*cursor = next;
	return true;
}

bool scan_whole_number(const char *text, uint64_t *value)
{
	return text && scan_number(&text, value) && *text == '\0';
}

bool scan_skip_word(const char **cursor)
{
	const char *word = skip_blanks(*cursor);
	size_t len = strcspn(word, " \t\n");

	*cursor = word + len;
	return len > 0;
}

const char *scan_next_line(const char *line)
{
	const char *end = strchr(line, '\n');
	return end && end[1] ? end + 1 : NULL;
}

const char *scan_line(const char *text, const char *key)
{
	for (const char *line = text; line; line = scan_next_line(line)) {
		const char *rest = after_prefix(line, key);
		if (rest)
			return rest;
	}
	return NULL;
}

bool scan_keyed(const char *text, const char *key, uint64_t *value)
{
	const char *rest = scan_line(text, key);
	return rest && scan_number(&rest, value);
}
