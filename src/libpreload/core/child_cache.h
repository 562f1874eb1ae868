/* One thread's map from a node and a function's number to the node below, and its own tally there.
 */
#ifndef TIMEM_LIBPRELOAD_CORE_CHILD_CACHE_H
#define TIMEM_LIBPRELOAD_CORE_CHILD_CACHE_H

#include "libpreload/core/shm.h"

struct cached_child {
	uint32_t parent, number; /* the entry is free while the number is 0 */
	uint32_t node;           /* 0 if there was no room for it */
	struct shm_node *shared;
	struct shm_tally *tally; /* NULL if they have run out */
};

/* Starts zeroed. A later thread may take it over. */
struct child_cache {
	struct cached_child *entries;
	uint32_t size, count; /* the size is a power of two, or 0 */
	uint32_t next_tally;  /* of those that it has claimed */
};

/* The entry, or the free one in which it belongs. The size must not be 0. */
static inline struct cached_child *child_cache_probe(const struct child_cache *cache,
						     uint32_t parent, uint32_t number)
{
	for (uint32_t at = (parent * 0x9e3779b1U + number * 0x85ebca6bU) >> 12;; at++) {
		struct cached_child *entry = &cache->entries[at & (cache->size - 1)];
		if (entry->number == 0 || (entry->number == number && entry->parent == parent))
			return entry;
	}
}

/* For a child that is not there yet. NULL if there is no memory. */
const struct cached_child *child_cache_add(struct child_cache *cache, uint32_t parent,
					   uint32_t number);
void child_cache_free(struct child_cache *cache);

#endif
