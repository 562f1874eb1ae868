#include "config.h"

#include "libpreload/core/child_cache.h"

#include <sys/mman.h>

#define FIRST_SIZE 128
/* So many fill whole cache lines, which no other thread then writes. */
#define TALLIES_AT_ONCE 8

static void unmap(const struct child_cache *cache)
{
	if (cache->entries)
		munmap(cache->entries, cache->size * sizeof(*cache->entries));
}

static bool grow(struct child_cache *cache)
{
	struct child_cache larger = *cache;

	larger.size = MAX(2 * cache->size, FIRST_SIZE);
	larger.entries = mmap(NULL, larger.size * sizeof(*larger.entries), PROT_READ | PROT_WRITE,
			      MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	if (larger.entries == MAP_FAILED)
		return false;
	for (uint32_t i = 0; i < cache->size; i++) {
		const struct cached_child *entry = &cache->entries[i];
		if (entry->number != 0)
			*child_cache_probe(&larger, entry->parent, entry->number) = *entry;
	}
	unmap(cache);
	*cache = larger;
	return true;
}

static struct shm_tally *take_tally(struct child_cache *cache, uint32_t node)
{
	uint32_t index = cache->next_tally;

	if (index % TALLIES_AT_ONCE == 0 &&
	    !shm_claim(&shm->tally_count, TALLIES_AT_ONCE, SHM_TALLIES, &index))
		return NULL;
	struct shm_tally *tally = SHM_AT(tallies[index % SHM_TALLIES]);
	cache->next_tally = index + 1;
	tally->node = node;
	return tally;
}

const struct cached_child *child_cache_add(struct child_cache *cache, uint32_t parent,
					   uint32_t number)
{
	if (2 * cache->count >= cache->size && !grow(cache))
		return NULL;
	struct cached_child *entry = child_cache_probe(cache, parent, number);
	uint32_t node = shm_child_of_frame(parent, number);

	*entry = (struct cached_child){ parent, number, node, shm_node(node),
					node ? take_tally(cache, node) : NULL };
	cache->count++;
	return entry;
}

void child_cache_free(struct child_cache *cache)
{
	unmap(cache);
	*cache = (struct child_cache){ 0 };
}
