#include "config.h"

#include "sources/process/page_pool.h"

#include <search.h>
#include <stdlib.h>

static int by_kind_and_key(const void *left, const void *right)
{
	const struct page_pool *a = left, *b = right;

	if (a->kind != b->kind)
		return a->kind > b->kind ? 1 : -1;
	return (a->key > b->key) - (a->key < b->key);
}

struct page_pool *page_pools_find(struct page_pools *pools, enum page_kind kind, uint64_t key)
{
	struct page_pool wanted = { kind, key, .next = pools->first };
	struct page_pool **found = tfind(&wanted, &pools->index, by_kind_and_key), *pool;

	if (found)
		return *found;
	if (!(pool = malloc(sizeof(*pool))))
		return NULL;
	*pool = wanted;
	if (!tsearch(pool, &pools->index, by_kind_and_key)) {
		free(pool);
		return NULL;
	}
	return pools->first = pool;
}

void page_pool_count(struct pages *member)
{
	if (!member->pool)
		return;
	struct page_sums *sums = &member->pool->sums;
	sums->members++;
	sums->last_member = member;
	sums->size += member->size;
	sums->share += member->share;
	sums->added += member->added;
	sums->largest = MAX(sums->largest, member->size);
}

static void add_bounds(struct page_pools *pools, struct page_pool *pool)
{
	const struct page_sums *sums = &pool->sums;
	uint64_t least = MAX(sums->share, sums->largest);

	pool->members = sums->members;
	pool->base = MIN(pool->base, sums->size - sums->added);
	uint64_t most = MAX(pool->base + sums->added, least);
	if (sums->members == 1) {
		sums->last_member->share = sums->last_member->added = sums->size;
		pool->base = 0;
	}
	pools->least[pool->kind] += least;
	pools->most[pool->kind] += most;
}

void page_pools_total(struct page_pools *pools)
{
	memset(pools->least, 0, sizeof(pools->least));
	memset(pools->most, 0, sizeof(pools->most));
	for (struct page_pool **link = &pools->first, *pool; (pool = *link);) {
		if (pool->sums.members > 0) {
			add_bounds(pools, pool);
			pool->sums = (struct page_sums){ 0 };
			link = &pool->next;
		} else {
			*link = pool->next;
			tdelete(pool, &pools->index, by_kind_and_key);
			free(pool);
		}
	}
}

void page_pools_free(struct page_pools *pools)
{
	/* With no members counted, every pool goes. */
	page_pools_total(pools);
}
