#include "config.h"

#include "record/tags.h"

#include "base/buf.h"

#include <stdio.h>
#include <stdlib.h>

const char *tags_find(const struct tags *tags, const char *key)
{
	for (size_t i = 0; i < tags->count; i++)
		if (same(tags->list[i].key, key))
			return tags->list[i].value;
	return NULL;
}

bool tags_set(struct tags *tags, const char *key, const char *value)
{
	struct tag tag = { .value = strdup(value) };
	size_t at = 0;

	snprintf(tag.key, sizeof(tag.key), "%s", key);
	while (at < tags->count && strcmp(tags->list[at].key, tag.key) < 0)
		at++;
	bool is_new = at == tags->count || !same(tags->list[at].key, tag.key);
	if (!tag.value || (is_new && !APPEND(tags->list, tags->count, tag))) {
		free(tag.value);
		return false;
	}
	if (is_new)
		memmove(&tags->list[at + 1], &tags->list[at], (tags->count - 1 - at) * sizeof(tag));
	else
		free(tags->list[at].value);
	tags->list[at] = tag;
	return true;
}

bool tags_copy(struct tags *to, const struct tags *from)
{
	for (size_t i = 0; i < from->count; i++)
		if (!tags_set(to, from->list[i].key, from->list[i].value))
			return false;
	return true;
}

void tags_free(struct tags *tags)
{
	for (size_t i = 0; i < tags->count; i++)
		free(tags->list[i].value);
	free(tags->list);
	*tags = (struct tags){ 0 };
}
