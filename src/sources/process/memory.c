#include "config.h"

#include "sources/process/memory.h"

#include "sources/process/address_space.h"

#include <unistd.h>

/* A fault on a file maps this many pages around it. */
#define FAULT_AROUND 16
/* A program's files hold about as much constant data as code. */
#define FILE_BYTES_PER_CODE_BYTE 2
/* The family of processes that hide their layout from birth. */
#define HIDDEN_FAMILY 1

uint64_t memory_anonymous_part(uint64_t rise, uint64_t faulted)
{
	return MIN(rise, excess(FAULT_AROUND * faulted, rise) / (FAULT_AROUND - 1));
}

static uint64_t faulted_bytes(uint64_t faults, uint64_t huge_bytes)
{
	uint64_t page = getpagesize();

	/* A huge page takes the place of one page table. */
	return faults * page + MIN(huge_bytes, faults * page * (page / sizeof(uint64_t)));
}

static uint64_t total_size(const struct process_memory *own)
{
	return own->resident + own->of[PAGES_HUGETLB].size;
}

static bool has_new_space(const struct process *process)
{
	const struct process_memory *own = &process->memory;

	return process->presence == PROCESS_NEW || own->borrowed ||
	       own->forked_only != process->stat.forked_only ||
	       (process->stat.layout && process->stat.layout != own->layout);
}

/* The parent, if the process is a fork of it, and it has not called exec since. */
static struct process *fork_parent(const struct tree *tree, const struct process *process)
{
	struct process *parent = tree_find(tree, process->stat.parent);
	uint64_t layout = process->stat.layout;

	if (!process->stat.forked_only || !parent || !process_has_memory(parent))
		return NULL;
	return !layout || !parent->stat.layout || layout == parent->stat.layout ? parent : NULL;
}

/* A fork owns no more than it has faulted in, and no more than it has above its parent. */
static uint64_t inherited_bytes(const struct process *process, const struct process *parent)
{
	uint64_t size = process->status.anonymous;
	uint64_t not_faulted = excess(size, process_faults(process) * getpagesize());

	if (!parent)
		return size;
	/* Huge pages take few faults, but it inherited no more than its parent ever had. */
	return MIN(MAX(MIN(parent->status.anonymous, size), not_faulted),
		   MAX(parent->memory.largest, parent->status.resident_peak));
}

/* What a process is taken to have started from, when first seen in its address space. */
static void start_space(struct tree *tree, struct process *process)
{
	const struct process *parent = fork_parent(tree, process);
	struct process_memory *own = &process->memory;
	uint64_t layout = process->stat.layout;
	bool forked = process->stat.forked_only;

	*own = (struct process_memory){
		.largest = own->largest,
		.faults = own->faults,
		.layout = layout,
		.family = layout ? layout : HIDDEN_FAMILY,
		.forked_only = forked,
		.has_forked = own->has_forked,
		.shares_space = own->shares_space,
	};
	if (forked || (process->predates_attach && process->presence == PROCESS_NEW))
		own->resident_peak = process->status.resident_peak;
	if (!forked)
		return;
	struct pages *anonymous = &own->of[PAGES_ANONYMOUS];
	anonymous->size = own->resident = inherited_bytes(process, parent);
	if (parent) {
		own->family = parent->memory.family;
	} else {
		/* The process that faulted them in may never have been seen. */
		anonymous->added = anonymous->size;
	}
}

/* Of the pages that it has gained, `own` are surely new; at most `fresh` of all its pages are. */
static void carry_forward(struct memory *memory, struct process *process, enum page_kind kind,
			  uint64_t size, uint64_t own, uint64_t fresh)
{
	struct pages *pages = &process->memory.of[kind];
	bool by_family = kind == PAGES_ANONYMOUS || kind == PAGES_SWAP;
	uint64_t added = pages->added + MAX(fresh, excess(size, pages->size));

	if (size == 0) {
		*pages = (struct pages){ 0 };
		return;
	}
	if (!pages->pool)
		pages->pool = page_pools_find(&memory->pools, kind,
					      by_family ? process->memory.family : 0);
	/* What it had added is its child's too, and stays if it ends. */
	if (kind == PAGES_ANONYMOUS && process->memory.has_forked && pages->pool) {
		pages->pool->base += added;
		added = 0;
	}
	pages->share = excess(pages->share + own, excess(pages->size, size));
	pages->added = MIN(added, size);
	pages->size = size;
}

static void read_pages(struct memory *memory, struct process *process, uint64_t faulted)
{
	const struct proc_status *status = &process->status;
	struct process_memory *own = &process->memory;
	/* A page that comes back from swap may be shared. */
	uint64_t swapped_in = excess(own->of[PAGES_SWAP].size, status->swap);
	uint64_t gained = excess(status->anonymous, own->of[PAGES_ANONYMOUS].size + swapped_in);

	own->shared = excess(status->shared, process->holds.private_resident);
	carry_forward(memory, process, PAGES_ANONYMOUS, status->anonymous, gained, faulted);
	carry_forward(memory, process, PAGES_SWAP, status->swap, 0, 0);
	carry_forward(memory, process, PAGES_FILE,
		      excess(status->resident, status->anonymous + own->shared), 0, 0);
	carry_forward(memory, process, PAGES_HUGETLB, status->huge, 0, 0);
	own->resident = status->resident;
	own->resident_peak = status->resident_peak;
	own->largest = MAX(own->largest, own->resident);
	memory->files_include_shared = !status->tells_shared;
}

/* One update in progress. */
struct update {
	struct memory *memory;
	struct tree *tree;
	const struct memory_faults *faults;
	uint64_t ended_faults;
	uint64_t steady; /* anonymous pages that were held from one scan to the other */
	/* The highest that one process has been above its part of that. */
	uint64_t spike, spike_needed;
};

static void add_spike(struct update *update, const struct process_memory *old, uint64_t peak,
		      uint64_t faults, uint64_t steady)
{
	const struct pages *anonymous = &old->of[PAGES_ANONYMOUS];
	uint64_t faulted = faulted_bytes(faults, update->faults->huge_most);
	uint64_t needed = anonymous->share + old->shared +
			  memory_anonymous_part(excess(peak, old->resident), faulted);

	/* Only the largest spike counts, since two need not have coincided. */
	update->spike = MAX(update->spike,
			    excess(anonymous->share + excess(peak, anonymous->size), steady));
	update->spike_needed = MAX(update->spike_needed, excess(needed, steady));
	if (peak > update->memory->largest)
		update->memory->largest_needed = needed;
}

static void update_running(struct update *update, struct process *process, uint64_t faults)
{
	struct process_memory *own = &process->memory, old = *own;
	struct memory_flow *flow = &update->memory->flow;
	uint64_t faulted = faulted_bytes(faults, update->faults->huge_least);

	read_pages(update->memory, process, faulted);
	const struct pages *anonymous = &own->of[PAGES_ANONYMOUS];
	uint64_t steady = MIN(old.of[PAGES_ANONYMOUS].share, excess(anonymous->share, faulted));
	uint64_t gained = excess(total_size(own), total_size(&old));
	uint64_t rise = faulted;

	/* Unless it copies shared pages, it adds no more than its high-water mark allows. */
	if (!own->has_forked && anonymous->added == anonymous->size &&
	    old.of[PAGES_ANONYMOUS].added == old.of[PAGES_ANONYMOUS].size)
		rise = MIN(rise, excess(own->resident_peak, old.resident));
	if (own->resident_peak > old.resident_peak) {
		own->largest = MAX(own->largest, own->resident_peak);
		rise = MAX(rise, excess(own->resident_peak, old.resident));
		flow->spiked += excess(own->resident_peak, own->resident);
		if (own->resident_peak > own->resident + MIB)
			add_spike(update, &old, own->resident_peak, faults, steady);
	}
	if (own->resident > update->memory->largest && own->resident + MIB >= own->largest)
		update->memory->largest_needed = anonymous->size + own->shared;
	rise = MAX(rise, gained);
	update->steady += steady;
	flow->gained += excess(anonymous->share, old.of[PAGES_ANONYMOUS].share);
	flow->lost += excess(total_size(&old), total_size(own));
	flow->risen += rise;
	flow->released += excess(total_size(&old) + rise, total_size(own));
}

/* A fork that the recount did not know of has taken a part of each page that it shares. */
static void allow_for_forks(struct memory *memory, struct process *process)
{
	struct process_memory *own = &process->memory;
	const struct pages *anonymous = &own->of[PAGES_ANONYMOUS];
	uint64_t shared = excess(anonymous->size, anonymous->added);

	if (!memory->is_recounted || !anonymous->pool ||
	    !(own->has_forked || own->child_faults != process->stat.children.minor_faults))
		return;
	anonymous->pool->base += shared;
	memory->flow.uncounted += shared;
}

static void update_process(struct update *update, struct process *process)
{
	struct process_memory *own = &process->memory;
	uint64_t faults = excess(process_faults(process), own->faults);
	bool is_new = has_new_space(process);
	/* If an earlier scan found it ending, nothing is known of what its last peak was made of.
	 */
	bool is_known = own->resident > 0 || process_has_memory(process);

	allow_for_forks(update->memory, process);
	own->faults = process_faults(process);
	if (process->predates_attach && process->presence == PROCESS_NEW)
		faults = 0;
	if (!process_has_memory(process)) {
		/* Where timem has reaped it, the kernel has told its last peak. */
		if (own->resident > 0 && own->largest > own->resident_peak + MIB)
			add_spike(update, own, own->largest, faults, 0);
		update->memory->flow.released += total_size(own);
		update->ended_faults += faults;
		*own = (struct process_memory){ .largest = own->largest, .faults = own->faults };
	} else if ((is_new || process->space_is_guessed) &&
		   address_space_is_borrowed(update->tree, process)) {
		*own = (struct process_memory){ .faults = own->faults,
						.forked_only = true,
						.borrowed = true,
						.shares_space = true };
	} else if (is_new || own->has_forked || process->presence != PROCESS_IDLE) {
		if (is_new) {
			update->memory->flow.released += total_size(own);
			start_space(update->tree, process);
		}
		update_running(update, process, faults);
	} else {
		update->steady += own->of[PAGES_ANONYMOUS].share;
	}
	own->has_forked = false;
	own->child_faults = process->stat.children.minor_faults;
	if (is_known)
		update->memory->largest = MAX(update->memory->largest, own->largest);
}

static void count_code(struct memory *memory, struct process *process)
{
	struct pages *code = &process->memory.of[PAGES_CODE];
	uint64_t program = process->status.code;

	code->size = code->added =
		MIN(process->memory.of[PAGES_FILE].added, FILE_BYTES_PER_CODE_BYTE * program);
	code->share = 0;
	if (code->size == 0)
		code->pool = NULL;
	else if (!code->pool || code->pool->key != program)
		code->pool = page_pools_find(&memory->pools, PAGES_CODE, program);
}

void memory_total(struct memory *memory, struct tree *tree)
{
	struct process *process;

	memory->largest_shared = memory->page_tables = memory->locked_files = 0;
	memory->virtual_size = 0;
	tree_for_each(tree, process) {
		struct process_memory *own = &process->memory;
		const struct proc_status *status = &process->status;
		if (total_size(own) == 0 && own->of[PAGES_SWAP].size == 0)
			continue;
		count_code(memory, process);
		for (int kind = 0; kind < PAGE_KINDS; kind++)
			page_pool_count(&own->of[kind]);
		memory->largest_shared = MAX(memory->largest_shared, own->shared);
		memory->page_tables += status->page_tables;
		memory->locked_files += MIN(excess(status->locked, status->anonymous + own->shared),
					    own->of[PAGES_FILE].size);
		memory->virtual_size += status->virtual_size;
	}
	page_pools_total(&memory->pools);
	memory->locked_files = MIN(memory->locked_files, memory->pools.least[PAGES_FILE]);
}

void memory_update(struct memory *memory, struct tree *tree, const struct memory_faults *faults)
{
	struct update update = { memory, tree, faults, .ended_faults = faults->unseen };
	struct memory_flow *flow = &memory->flow;
	struct process *process, *parent;

	*flow = (struct memory_flow){ 0 };
	tree_for_each(tree, process)
		if (process->presence == PROCESS_NEW && (parent = fork_parent(tree, process)))
			parent->memory.has_forked = true;
	tree_for_each(tree, process)
		update_process(&update, process);
	memory_total(memory, tree);
	memory->is_recounted = false;
	flow->ended = faulted_bytes(update.ended_faults, excess(faults->huge_least, flow->risen));
	flow->released += flow->ended;
	/* Others' mapped pages are not added to a spike, since they may be the very same pages. */
	flow->spike = update.steady + update.spike;
	flow->spike_needed = update.steady + update.spike_needed;
}
