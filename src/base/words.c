#include "config.h"

#include "base/words.h"

#include <stdlib.h>
#include <string.h>

char **words_split(const char *text, size_t len)
{
	size_t count = 0;

	for (size_t at = 0; at < len; at += strlen(text + at) + 1)
		count++;
	char **words = calloc(1, (count + 1) * sizeof(*words) + len + 1);
	if (!words)
		return NULL;
	char *copy = memcpy(words + count + 1, text, len);
	for (size_t i = 0; i < count; i++, copy += strlen(copy) + 1)
		words[i] = copy;
	return words;
}
