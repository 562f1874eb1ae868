#include "config.h"

#include "sources/preload/collect.h"

#include <inttypes.h>
#include <stdlib.h>

/* A node of the board, read once and checked. 0 stands for no node. */
struct draft {
	uint32_t parent, kind, depth;
	uint32_t first_child, next_sibling;
	bool valid, used;
	uint64_t calls, wall_ns, cpu_ns, wait_ns, uncounted_ns;
	struct {
		uint64_t allocations, bytes, peak;
	} heap[HEAP_KINDS];
	struct shm_counter_reading counts[SHM_COUNTERS];
};

static void read_node(const struct shm_node *node, struct draft *drafts, uint32_t index)
{
	struct draft *draft = &drafts[index];

	draft->parent = node->parent;
	draft->kind = node->kind;
	if (node->name == 0 || draft->parent >= index || draft->kind >= FRAME_REGION_KINDS ||
	    !drafts[draft->parent].valid || drafts[draft->parent].depth >= SHM_DEPTH)
		return;
	draft->valid = true;
	draft->depth = drafts[draft->parent].depth + 1;
	draft->calls = node->calls;
	draft->wall_ns = node->wall_ns;
	draft->cpu_ns = node->cpu_ns;
	draft->wait_ns = node->wait_ns;
	draft->uncounted_ns = node->uncounted_ns;
	for (int heap = 0; heap < HEAP_KINDS; heap++) {
		draft->heap[heap].allocations = node->heap[heap].allocations;
		draft->heap[heap].bytes = node->heap[heap].bytes;
		draft->heap[heap].peak = node->heap[heap].peak;
	}
	for (int counter = 0; counter < SHM_COUNTERS; counter++) {
		const struct shm_count *count = &node->counts[counter];
		draft->counts[counter] =
			(struct shm_counter_reading){ count->value, count->enabled_ns,
						      count->running_ns };
	}
}

static void add_counts(struct shm_counter_reading *sums, const struct shm_counter_reading *from,
		       const struct shm_counter_reading *to)
{
	for (int counter = 0; counter < SHM_COUNTERS; counter++) {
		sums[counter].value += excess(to[counter].value, from[counter].value);
		sums[counter].enabled_ns +=
			excess(to[counter].enabled_ns, from[counter].enabled_ns);
		sums[counter].running_ns +=
			excess(to[counter].running_ns, from[counter].running_ns);
	}
}

static void add_since_last_event(struct draft *draft, const struct shm_reading *last,
				 const struct shm_reading *latest)
{
	uint64_t cpu_ns = excess(latest->cpu_ns, last->cpu_ns);

	draft->wall_ns += excess(latest->wall_ns, last->wall_ns);
	draft->cpu_ns += cpu_ns;
	if (last->has_counts && latest->has_counts)
		add_counts(draft->counts, last->counts, latest->counts);
	else
		draft->uncounted_ns += cpu_ns;
}

static void close_open_regions(const struct collector *collector, struct draft *drafts,
			       size_t count)
{
	const struct preload_shm *shm = collector->shm;
	uint64_t left_open = 0;

	for (size_t i = 0; i < shm_at_most(shm->thread_count, SHM_THREADS); i++) {
		const struct shm_thread *slot = &shm->threads[i];
		uint32_t node = slot->node;
		if (node == 0 || node >= count || !drafts[node].valid)
			continue;
		struct shm_reading last = slot->last,
				   latest = thread_monitor_latest(collector->monitor, slot, i);
		if (!slot->paused)
			add_since_last_event(&drafts[node], &last, &latest);
		for (; node != 0; node = drafts[node].parent)
			left_open += drafts[node].kind == FRAME_MARKED;
	}
	if (left_open > 0)
		record_warn(collector->job->record, "regions", REASON_UNBALANCED_REGIONS,
			    "%" PRIu64
			    " %s never popped, and counted up to the last sight of the thread",
			    left_open, left_open == 1 ? "was" : "were");
}

/* Also links each node that has anything to show to its parent, in the order of first entry. */
static void add_to_parent(struct draft *drafts, uint32_t index)
{
	static const struct shm_counter_reading nothing[SHM_COUNTERS];
	struct draft *child = &drafts[index], *parent = &drafts[child->parent];

	child->used |= child->calls > 0 || child->wall_ns > 0;
	if (!child->used)
		return;
	parent->used = true;
	child->next_sibling = parent->first_child;
	parent->first_child = index;
	parent->wall_ns += child->wall_ns;
	parent->cpu_ns += child->cpu_ns;
	parent->wait_ns += child->wait_ns;
	parent->uncounted_ns += child->uncounted_ns;
	add_counts(parent->counts, nothing, child->counts);
	for (int heap = 0; heap < HEAP_KINDS; heap++) {
		parent->heap[heap].allocations += child->heap[heap].allocations;
		parent->heap[heap].bytes += child->heap[heap].bytes;
		parent->heap[heap].peak = MAX(parent->heap[heap].peak, child->heap[heap].peak);
	}
}

static double component_value(const struct shm_component_sum *sum)
{
	uint64_t bits = sum->bits;
	double value;

	memcpy(&value, &bits, sizeof(value));
	return sum->calls > 0 && isfinite(value) ? value : UNMEASURED;
}

static double seconds(uint64_t ns)
{
	return (double)ns / SECOND;
}

static char *copy_name(const struct preload_shm *shm, const struct shm_node *node)
{
	return strndup(shm_name(shm, node), SHM_NAME_SIZE - 1);
}

static bool add_region(const struct collector *collector, const struct draft *draft, uint32_t index)
{
	struct preload_data *preload = &collector->job->record->preload;
	const struct shm_node *node = &collector->shm->nodes[index];
	struct region *regions =
		array_grow(preload->regions, preload->region_count, sizeof(*regions));
	double counted =
		draft->cpu_ns ? 1 - (double)draft->uncounted_ns / (double)draft->cpu_ns : 1;

	if (!regions)
		return false;
	preload->regions = regions;
	struct region *region = &regions[preload->region_count];
	*region = (struct region){
		.name = copy_name(collector->shm, node),
		.kind = draft->kind,
		.depth = draft->depth - 1,
		.calls = (double)draft->calls,
		.wall_s = seconds(draft->wall_ns),
		.cpu_s = seconds(draft->cpu_ns),
		.barrier_wait_s = seconds(draft->wait_ns),
		.counts =
			counts_work_out(collector->counts, collector->job, draft->counts, counted),
	};
	if (!region->name || !region->counts) {
		free(region->name);
		free(region->counts);
		return false;
	}
	for (int heap = 0; heap < HEAP_KINDS; heap++)
		region->heap[heap] = (struct heap_use){
			(double)draft->heap[heap].allocations, (double)draft->heap[heap].bytes,
			draft->heap[heap].allocations ? (double)draft->heap[heap].peak : UNMEASURED
		};
	for (int i = 0; i < SHM_COMPONENTS; i++)
		region->components[i] = component_value(&node->components[i]);
	gpu_share_fill(collector->gpu_share, index, region);
	preload->region_count++;
	return true;
}

static uint32_t next_in_order(const struct draft *drafts, uint32_t index)
{
	if (drafts[index].first_child)
		return drafts[index].first_child;
	while (index != 0 && !drafts[index].next_sibling)
		index = drafts[index].parent;
	return drafts[index].next_sibling;
}

static void add_call_sum(struct preload_data *preload, const struct preload_shm *shm,
			 const struct shm_node *node)
{
	struct call_sum sum = { NULL, node->kind, (double)node->calls, seconds(node->wall_ns),
				(double)node->bytes };

	if (sum.kind < FRAME_REGION_KINDS || sum.kind >= FRAME_KINDS || sum.calls == 0)
		return;
	struct call_sum *calls = array_grow(preload->calls, preload->call_count, sizeof(*calls));
	if (calls)
		preload->calls = calls;
	if (calls && (sum.name = copy_name(shm, node)))
		calls[preload->call_count++] = sum;
}

void collect_regions(const struct collector *collector)
{
	const struct preload_shm *shm = collector->shm;
	struct record *record = collector->job->record;
	uint32_t count = MAX(shm_at_most(shm->node_count, SHM_NODES), 1);
	struct draft *drafts = calloc(count, sizeof(*drafts));
	bool whole = drafts != NULL;

	if (drafts) {
		drafts[0].valid = true;
		for (uint32_t i = 1; i < count; i++) {
			read_node(&shm->nodes[i], drafts, i);
			add_call_sum(&record->preload, shm, &shm->nodes[i]);
		}
		close_open_regions(collector, drafts, count);
		for (uint32_t i = count - 1; i > 0; i--)
			if (drafts[i].valid)
				add_to_parent(drafts, i);
		for (uint32_t i = 0; whole && (i = next_in_order(drafts, i));)
			whole = add_region(collector, &drafts[i], i);
	}
	if (!whole)
		record_warn(record, "regions", REASON_OUT_OF_MEMORY,
			    "timem ran out of memory, and some are missing");
	free(drafts);
}
