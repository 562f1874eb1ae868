/*
 * Bounds on the number of distinct pages in a group of processes that may share them.
 *
 * At least: the sum of the members' shares, each of which is never more than its true part.
 * At most: `base` pages that any of them may hold, and what each may have `added` for itself.
 */
#ifndef TIMEM_SOURCES_PROCESS_PAGE_POOL_H
#define TIMEM_SOURCES_PROCESS_PAGE_POOL_H

#include "base/util.h"

enum page_kind {
	/* Only a fork shares these, so each family of forks has its own pool. */
	PAGES_ANONYMOUS,
	PAGES_SWAP,
	/* Any process can map these, so the tree has one pool of each. */
	PAGES_FILE,
	PAGES_HUGETLB,
	/* Of the added file pages, those that may be code. A pool for each program. */
	PAGES_CODE,
	PAGE_KINDS
};

/* What one process has of one kind. All sizes are in bytes. */
struct pages {
	uint64_t size, share, added;
	struct page_pool *pool; /* NULL while the size is 0 */
};

struct page_pool {
	enum page_kind kind;
	uint64_t key;
	uint64_t base;
	struct page_sums {
		size_t members;
		struct pages *last_member;
		uint64_t size, share, added, largest;
	} sums;
	size_t members; /* at the last total */
	bool is_recounted;
	struct page_pool *next;
};

/* Starts zeroed. */
struct page_pools {
	void *index;
	struct page_pool *first;
	uint64_t least[PAGE_KINDS], most[PAGE_KINDS];
};

/* Makes the pool if it is new. NULL when memory runs out. */
struct page_pool *page_pools_find(struct page_pools *pools, enum page_kind kind, uint64_t key);

/* Call the first for every member of every pool, and then the second, which sets the bounds. */
void page_pool_count(struct pages *member);
void page_pools_total(struct page_pools *pools);

void page_pools_free(struct page_pools *pools);

#endif
