#include "config.h"

#include "sources/process/recount.h"

#include "base/clock.h"
#include "base/file.h"
#include "sources/process/address_space.h"

#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

/* The kernel walks every page table, at about this cost. */
#define COST_PER_PROCESS (25 * MICROSECOND)
#define COST_PER_TABLE_KIB (2 * MICROSECOND)
/* A process that can share less than one part in this many of its pages is not worth the walk. */
#define NEGLIGIBLE_PARTS 200

static bool is_worth_reading(const struct process *process)
{
	const struct process_memory *own = &process->memory;
	const struct page_pool *family = own->of[PAGES_ANONYMOUS].pool;
	uint64_t shareable = own->of[PAGES_FILE].size + own->of[PAGES_HUGETLB].size;

	return shareable > own->resident / NEGLIGIBLE_PARTS || (family && family->members > 1);
}

int64_t recount_cost(const struct tree *tree)
{
	const struct process *process;
	int64_t cost = 0;

	tree_for_each(tree, process) {
		/* Transparent huge pages make it cheaper, though each has a table set aside. */
		uint64_t tables = MIN(process->status.page_tables, process->memory.resident / 256);
		if (is_worth_reading(process))
			cost += COST_PER_PROCESS + (int64_t)(tables / KIB) * COST_PER_TABLE_KIB;
	}
	return cost;
}

/* False if the maps could not be read only because the process has ended. */
static bool is_refusal(int cause)
{
	return cause == ENOENT ? access("/proc/self/smaps", F_OK) < 0 : cause != ESRCH;
}

static bool read_smaps(struct recount *recount, struct buf *text, pid_t thread,
		       struct proc_smaps *smaps)
{
	int result = -1;

	if (!recount->lacks_rollup) {
		result = file_read_kernel(text, "/proc/%d/smaps_rollup", thread);
		recount->lacks_rollup = result < 0 && errno == ENOENT &&
					access("/proc/self/smaps_rollup", F_OK) < 0;
	}
	if (recount->lacks_rollup)
		result = file_read(text, "/proc/%d/smaps", thread);
	recount->was_refused |= result < 0 && is_refusal(errno);
	return result == 0 && proc_parse_smaps(text->data, smaps);
}

/* `most` is its part of the pool's upper bound. */
static void set_share(struct pages *pages, uint64_t share, uint64_t most)
{
	if (!pages->pool)
		return;
	if (!pages->pool->is_recounted)
		pages->pool->base = 0;
	pages->pool->is_recounted = true;
	pages->share = MIN(share, pages->size);
	/* A page that it shares counts half at most, so this many are its alone. */
	pages->added = excess(2 * pages->share, pages->size);
	pages->pool->base += excess(most, pages->added);
}

static uint64_t part_of(uint64_t amount, uint64_t part, uint64_t whole)
{
	return part >= whole ? amount : (uint64_t)((double)amount * (double)part / (double)whole);
}

static void take_smaps(struct process *process, const struct proc_smaps *smaps)
{
	struct process_memory *own = &process->memory;
	struct pages *anonymous = &own->of[PAGES_ANONYMOUS], *file = &own->of[PAGES_FILE];
	uint64_t mapped = excess(smaps->resident, smaps->anonymous);
	uint64_t mapped_share = excess(smaps->share, smaps->anonymous_share);
	uint64_t shared_share = 0;
	/* Pages that it mapped during the recount may be counted in full by one read earlier. */
	uint64_t joined = excess(mapped, file->size + own->shared);

	if (smaps->tells_kinds)
		shared_share = part_of(smaps->shared_share, own->shared, process->status.shared);
	else if (own->shared > 0)
		shared_share = part_of(mapped_share, own->shared, mapped);
	uint64_t file_share = excess(mapped_share, shared_share);

	/* The next scan must not take what it has gained until now for a gain on top of this. */
	if (anonymous->pool)
		anonymous->size = smaps->anonymous;
	set_share(anonymous, smaps->anonymous_share,
		  smaps->tells_kinds ? smaps->anonymous_share
				     : MIN(smaps->share, smaps->anonymous));
	set_share(&own->of[PAGES_SWAP], smaps->swap_share, smaps->swap_share);
	set_share(file, excess(file_share, joined), file_share);
	set_share(&own->of[PAGES_HUGETLB], smaps->huge_private,
		  smaps->huge_private + smaps->huge_shared / 2);
}

/*
 * Its old share beside the others' new ones could count a page twice. If it has ended meanwhile,
 * its part of the pages that it shared is missing from their shares, and must outlast it.
 */
static void forget_shares(struct process_memory *own)
{
	for (struct pages *pages = own->of; pages < own->of + PAGE_KINDS; pages++) {
		if (pages->pool && pages->pool->is_recounted) {
			pages->pool->base += pages->size;
			pages->share = pages->added = 0;
		}
	}
}

bool recount_memory(struct recount *recount, struct memory *memory, struct tree *tree,
		    bool (*give_up)(void *context), void *context)
{
	struct {
		bool is_read;
		struct proc_smaps smaps;
	} *results = calloc(tree->count + 1, sizeof(*results));
	size_t done = 0;

	recount->has_put_off = false;
	for (; results && done < tree->count && !give_up(context); done++) {
		const struct process *process = &tree->processes[done];
		if (!is_worth_reading(process))
			continue;
		if (address_space_may_be_vfork(tree, process))
			recount->has_put_off = true;
		else
			results[done].is_read =
				read_smaps(recount, &tree->reader.text, process->live_thread,
					   &results[done].smaps);
	}
	bool is_complete = results && done == tree->count;
	if (is_complete) {
		for (struct page_pool *pool = memory->pools.first; pool; pool = pool->next)
			pool->is_recounted = false;
		for (size_t i = 0; i < done; i++)
			if (results[i].is_read)
				take_smaps(&tree->processes[i], &results[i].smaps);
		for (size_t i = 0; i < done; i++)
			if (!results[i].is_read)
				forget_shares(&tree->processes[i].memory);
		memory_total(memory, tree);
		memory->is_recounted = true;
	}
	free(results);
	return is_complete;
}
