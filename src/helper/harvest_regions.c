#include "config.h"

#include "helper/harvest.h"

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
	struct board_tap_reading counts[BOARD_TAPS];
};

static void read_node(const struct board_node *node, struct draft *drafts, uint32_t index)
{
	struct draft *draft = &drafts[index];

	draft->parent = node->parent;
	draft->kind = node->kind;
	if (node->name == 0 || draft->parent >= index || draft->kind >= NODE_REGION_KINDS ||
	    !drafts[draft->parent].valid || drafts[draft->parent].depth >= BOARD_DEPTH)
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
	for (int tap = 0; tap < BOARD_TAPS; tap++) {
		const struct board_count *count = &node->counts[tap];
		draft->counts[tap] = (struct board_tap_reading){ count->value, count->enabled_ns,
								 count->running_ns };
	}
}

static void add_counts(struct board_tap_reading *sums, const struct board_tap_reading *from,
		       const struct board_tap_reading *to)
{
	for (int tap = 0; tap < BOARD_TAPS; tap++) {
		sums[tap].value += excess(to[tap].value, from[tap].value);
		sums[tap].enabled_ns += excess(to[tap].enabled_ns, from[tap].enabled_ns);
		sums[tap].running_ns += excess(to[tap].running_ns, from[tap].running_ns);
	}
}

static void add_since_last_event(struct draft *draft, const struct board_reading *last,
				 const struct board_reading *latest)
{
	uint64_t cpu_ns = excess(latest->cpu_ns, last->cpu_ns);

	draft->wall_ns += excess(latest->wall_ns, last->wall_ns);
	draft->cpu_ns += cpu_ns;
	if (last->has_counts && latest->has_counts)
		add_counts(draft->counts, last->counts, latest->counts);
	else
		draft->uncounted_ns += cpu_ns;
}

static void close_open_regions(const struct harvest *harvest, struct draft *drafts, size_t count)
{
	const struct board *board = harvest->board;
	uint64_t left_open = 0;

	for (size_t i = 0; i < board_at_most(board->thread_count, BOARD_THREADS); i++) {
		const struct board_thread *slot = &board->threads[i];
		uint32_t node = slot->node;
		if (node == 0 || node >= count || !drafts[node].valid)
			continue;
		struct board_reading last = slot->last,
				     latest = follow_latest(harvest->follow, slot, i);
		if (!slot->paused)
			add_since_last_event(&drafts[node], &last, &latest);
		for (; node != 0; node = drafts[node].parent)
			left_open += drafts[node].kind == NODE_MARKED;
	}
	if (left_open > 0)
		record_warn(harvest->job->record, "regions",
			    "%" PRIu64
			    " %s never popped, and counted up to the last sight of the thread",
			    left_open, left_open == 1 ? "was" : "were");
}

/* Also links each node that has anything to show to its parent, in the order of first entry. */
static void add_to_parent(struct draft *drafts, uint32_t index)
{
	static const struct board_tap_reading nothing[BOARD_TAPS];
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

static double component_value(const struct board_component_sum *sum)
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

static char *copy_name(const struct board *board, const struct board_node *node)
{
	return strndup(board_name(board, node), BOARD_NAME_SIZE - 1);
}

static bool add_region(const struct harvest *harvest, const struct draft *draft, uint32_t index)
{
	struct inside *inside = &harvest->job->record->inside;
	const struct board_node *node = &harvest->board->nodes[index];
	struct region *regions =
		array_grow(inside->regions, inside->region_count, sizeof(*regions));
	double counted =
		draft->cpu_ns ? 1 - (double)draft->uncounted_ns / (double)draft->cpu_ns : 1;

	if (!regions)
		return false;
	inside->regions = regions;
	struct region *region = &regions[inside->region_count];
	*region = (struct region){
		.name = copy_name(harvest->board, node),
		.kind = draft->kind,
		.depth = draft->depth - 1,
		.calls = (double)draft->calls,
		.wall_s = seconds(draft->wall_ns),
		.cpu_s = seconds(draft->cpu_ns),
		.barrier_wait_s = seconds(draft->wait_ns),
		.counts = counts_work_out(harvest->counts, harvest->job, draft->counts, counted),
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
	for (int i = 0; i < BOARD_COMPONENTS; i++)
		region->components[i] = component_value(&node->components[i]);
	gpu_share_fill(harvest->gpu_share, index, region);
	inside->region_count++;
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

static void add_call_sum(struct inside *inside, const struct board *board,
			 const struct board_node *node)
{
	struct call_sum sum = { NULL, node->kind, (double)node->calls, seconds(node->wall_ns),
				(double)node->bytes };

	if (sum.kind < NODE_REGION_KINDS || sum.kind >= NODE_KINDS || sum.calls == 0)
		return;
	struct call_sum *calls = array_grow(inside->calls, inside->call_count, sizeof(*calls));
	if (calls)
		inside->calls = calls;
	if (calls && (sum.name = copy_name(board, node)))
		calls[inside->call_count++] = sum;
}

void harvest_regions(const struct harvest *harvest)
{
	const struct board *board = harvest->board;
	struct record *record = harvest->job->record;
	uint32_t count = MAX(board_at_most(board->node_count, BOARD_NODES), 1);
	struct draft *drafts = calloc(count, sizeof(*drafts));
	bool whole = drafts != NULL;

	if (drafts) {
		drafts[0].valid = true;
		for (uint32_t i = 1; i < count; i++) {
			read_node(&board->nodes[i], drafts, i);
			add_call_sum(&record->inside, board, &board->nodes[i]);
		}
		close_open_regions(harvest, drafts, count);
		for (uint32_t i = count - 1; i > 0; i--)
			if (drafts[i].valid)
				add_to_parent(drafts, i);
		for (uint32_t i = 0; whole && (i = next_in_order(drafts, i));)
			whole = add_region(harvest, &drafts[i], i);
	}
	if (!whole)
		record_warn(record, "regions", "timem ran out of memory, and some are missing");
	free(drafts);
}
