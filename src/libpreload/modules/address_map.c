/*
 * A key hashes to one bucket in each level, and is stored in the first that had room. Each level is
 * four times the size of the one before. Entries never move, and a removal needs no tombstone.
 */
#include "config.h"

#include "libpreload/modules/address_map.h"

#include "base/hash.h"
#include "libpreload/modules/pages.h"

/* A runtime may load the kernels module, which has this file in it, without the helper. */
#pragma weak timem_helper_api

#define BUCKET_SLOTS 8
#define LEVEL_BITS(level) (6 + 2 * (level))

struct map_bucket {
	_Atomic(const void *) keys[BUCKET_SLOTS];
	_Atomic uintptr_t values[BUCKET_SLOTS];
};

/* The key of a slot whose value is being written. */
static const char claimed;

static struct map_bucket *bucket_of(struct map_bucket *buckets, size_t level, const void *key)
{
	return buckets + hash_word((uintptr_t)key, LEVEL_BITS(level));
}

bool address_map_put(struct address_map *map, const void *key, uintptr_t value)
{
	for (size_t level = 0; level < COUNT_OF(map->levels); level++) {
		struct map_bucket *buckets =
			pages_once(&map->levels[level], sizeof(*buckets) << LEVEL_BITS(level));
		if (!buckets)
			break;
		struct map_bucket *bucket = bucket_of(buckets, level, key);
		for (int slot = 0; slot < BUCKET_SLOTS; slot++) {
			const void *none = NULL;
			if (bucket->keys[slot] ||
			    !atomic_compare_exchange_strong(&bucket->keys[slot], &none, &claimed))
				continue;
			atomic_store_explicit(&bucket->values[slot], value, memory_order_release);
			atomic_store_explicit(&bucket->keys[slot], key, memory_order_release);
			return true;
		}
	}
	return false;
}

static uintptr_t find(struct address_map *map, const void *key, bool remove)
{
	for (size_t level = 0; key && level < COUNT_OF(map->levels) && map->levels[level];
	     level++) {
		struct map_bucket *bucket = bucket_of(map->levels[level], level, key);
		for (int slot = 0; slot < BUCKET_SLOTS; slot++) {
			if (bucket->keys[slot] != key)
				continue;
			uintptr_t value = bucket->values[slot];
			const void *expected = key;
			/* Another thread may have taken it, and a third reused the slot. */
			if (remove ? atomic_compare_exchange_strong(&bucket->keys[slot], &expected,
								    NULL)
				   : bucket->keys[slot] == key)
				return value;
		}
	}
	return 0;
}

uintptr_t address_map_get(struct address_map *map, const void *key)
{
	return find(map, key, false);
}

uintptr_t address_map_take(struct address_map *map, const void *key)
{
	return find(map, key, true);
}
