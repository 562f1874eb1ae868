/* The user's labels of a run, from --tag. */
#ifndef TIMEM_RECORD_TAGS_H
#define TIMEM_RECORD_TAGS_H

#include "base/util.h"

#define TAGS_MOST 64
#define TAG_KEY_SIZE 49

struct tag {
	char key[TAG_KEY_SIZE];
	char *value;
};

/* Starts zeroed. In the order of the keys, since a tool that rewrites JSON need not keep another.
 */
struct tags {
	struct tag *list;
	size_t count;
};

/* NULL if there is no such tag. */
const char *tags_find(const struct tags *tags, const char *key);

/* Adds a tag, or replaces its value. False if memory runs out. */
bool tags_set(struct tags *tags, const char *key, const char *value);
bool tags_copy(struct tags *to, const struct tags *from);

void tags_free(struct tags *tags);

#endif
