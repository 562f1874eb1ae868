/*
 * A growing map from addresses to words. It takes no lock and nothing from malloc, so it works
 * inside an allocator, in a signal handler, and in the child of a fork from any thread.
 */
#ifndef TIMEM_LIBPRELOAD_MODULES_ADDRESS_MAP_H
#define TIMEM_LIBPRELOAD_MODULES_ADDRESS_MAP_H

#include "base/util.h"

/* Starts zeroed. */
struct address_map {
	_Atomic(void *) levels[10];
};

/* `key` must not be NULL. Does not check for a duplicate. False if there is no memory. */
bool address_map_put(struct address_map *map, const void *key, uintptr_t value);
/* These return 0 for a key that is absent. The second removes the key. */
uintptr_t address_map_get(struct address_map *map, const void *key);
uintptr_t address_map_take(struct address_map *map, const void *key);

static inline void *address_map_pointer(struct address_map *map, const void *key)
{
	return (void *)address_map_get(map, key); /* NOLINT(performance-no-int-to-ptr) */
}

#endif
