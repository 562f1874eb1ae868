#include "config.h"

#include "sources/preload/collect.h"

#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>

_Static_assert(SHM_COMPONENTS == COMPONENTS_MOST, "the record holds every component");

/* A node of the shared memory, read once and checked. */
struct checked_node {
	uint32_t parent, kind, depth, frame;
	bool valid, used;
	struct region region; /* the figures that add up from a region to the one around it */
	uint64_t calls, untimed;
	double uncounted_s;
	struct shm_counter_reading counts[SHM_COUNTERS];
};

static double seconds(uint64_t ns)
{
	return (double)ns / SECOND;
}

static struct heap_use read_heap(const struct shm_heap *heap)
{
	uint64_t allocations = heap->allocations;

	return (struct heap_use){ (double)allocations, (double)heap->bytes,
				  allocations ? (double)heap->peak : UNMEASURED };
}

static void read_node(const struct shm_node *node, struct checked_node *nodes, uint32_t index)
{
	struct checked_node *checked = &nodes[index];

	checked->parent = node->parent;
	checked->kind = node->kind;
	if (node->name == 0 || checked->parent >= index || checked->kind >= FRAME_REGION_KINDS ||
	    !nodes[checked->parent].valid || nodes[checked->parent].depth >= SHM_DEPTH)
		return;
	checked->valid = true;
	checked->depth = nodes[checked->parent].depth + 1;
	checked->frame = node->frame % SHM_FRAMES;
	checked->calls = node->calls;
	checked->untimed = node->untimed;
	checked->uncounted_s = seconds(node->uncounted_ns);
	checked->region = (struct region){
		.wall_s = seconds(node->wall_ns),
		.cpu_s = seconds(node->cpu_ns),
		.barrier_wait_s = seconds(node->wait_ns),
		.heap = read_heap(&node->heap[HEAP_HOST]),
		.device_heap = read_heap(&node->heap[HEAP_DEVICE]),
	};
	for (int i = 0; i < SHM_COUNTERS; i++) {
		const struct shm_count *count = &node->counts[i];
		checked->counts[i] = (struct shm_counter_reading){ count->value, count->enabled_ns,
								   count->running_ns };
	}
}

static void add_tallies(const struct preload_shm *shm, struct checked_node *nodes, size_t count)
{
	for (size_t i = 0; i < shm_at_most(shm->tally_count, SHM_TALLIES); i++) {
		const struct shm_tally *tally = &shm->tallies[i];
		uint32_t node = tally->node;
		if (node >= count)
			continue;
		nodes[node].calls += tally->calls;
		nodes[node].region.wall_s += seconds(tally->wall_ns);
	}
}

static void add_counts(struct shm_counter_reading *sums, const struct shm_counter_reading *from,
		       const struct shm_counter_reading *to)
{
	for (int i = 0; i < SHM_COUNTERS; i++) {
		sums[i].value += excess(to[i].value, from[i].value);
		sums[i].enabled_ns += excess(to[i].enabled_ns, from[i].enabled_ns);
		sums[i].running_ns += excess(to[i].running_ns, from[i].running_ns);
	}
}

static void add_since_last_event(struct checked_node *checked, const struct shm_reading *last,
				 const struct shm_reading *latest)
{
	double cpu_s = seconds(excess(latest->cpu_ns, last->cpu_ns));

	checked->region.wall_s += seconds(excess(latest->wall_ns, last->wall_ns));
	checked->region.cpu_s += cpu_s;
	if (last->has_counts && latest->has_counts)
		add_counts(checked->counts, last->counts, latest->counts);
	else
		checked->uncounted_s += cpu_s;
}

static void close_open_regions(const struct collector *collector, struct checked_node *nodes,
			       size_t count)
{
	const struct preload_shm *shm = collector->shm;
	uint64_t left_open = 0;

	for (size_t i = 0; i < shm_at_most(shm->thread_count, SHM_THREADS); i++) {
		const struct shm_thread *slot = &shm->threads[i];
		uint32_t node = slot->node;
		if (node == 0 || node >= count || !nodes[node].valid)
			continue;
		struct shm_reading last = slot->last,
				   latest = thread_monitor_latest(collector->monitor, slot, i);
		if (!slot->paused)
			add_since_last_event(&nodes[node], &last, &latest);
		for (; node != 0; node = nodes[node].parent)
			left_open +=
				nodes[node].kind == FRAME_MARKED || nodes[node].kind == FRAME_RANGE;
	}
	if (left_open > 0)
		record_warn(collector->job->record, "regions", REASON_UNBALANCED_REGIONS,
			    "%" PRIu64
			    " %s never popped, and counted up to the last sight of the thread",
			    left_open, left_open == 1 ? "was" : "were");
}

/* The shared memory has self costs; this makes them inclusive, and drops unused subtrees. */
static void add_to_parent(struct checked_node *nodes, uint32_t index)
{
	static const struct shm_counter_reading nothing[SHM_COUNTERS];
	struct checked_node *child = &nodes[index], *parent = &nodes[child->parent];

	child->used |= child->calls > 0 || child->region.wall_s > 0;
	if (!child->used)
		return;
	parent->used = true;
	parent->uncounted_s += child->uncounted_s;
	add_counts(parent->counts, nothing, child->counts);
	fields_merge(&region_schema, &parent->region, &child->region, (struct merge_scope){ 0 });
}

static double component_value(const struct shm_component_sum *sum)
{
	uint64_t bits = sum->bits;
	double value;

	memcpy(&value, &bits, sizeof(value));
	return sum->calls > 0 && isfinite(value) ? value : UNMEASURED;
}

static uint32_t add_node(struct call_tree *tree, uint32_t parent, const struct preload_shm *shm,
			 const struct shm_node *node, enum frame_kind kind)
{
	const struct shm_frame *frame = &shm->frames[node->frame % SHM_FRAMES];
	char name[SHM_NAME_SIZE], file[SHM_NAME_SIZE];

	snprintf(name, sizeof(name), "%.*s", SHM_NAME_SIZE - 1, shm_name(shm, node));
	snprintf(file, sizeof(file), "%.*s", SHM_NAME_SIZE - 1,
		 shm->names + frame->file % SHM_NAME_BYTES);
	return call_tree_add(tree, parent,
			     &(struct frame){ .name = name,
					      .file = *file ? file : NULL,
					      .line = *file ? (int)(frame->line & INT_MAX) : 0,
					      .kind = kind });
}

static bool add_region(const struct collector *collector, struct checked_node *nodes, uint32_t *ids,
		       uint32_t index)
{
	struct call_tree *tree = &collector->job->record->preload.regions;
	const struct shm_node *node = &collector->shm->nodes[index];
	struct checked_node *checked = &nodes[index];
	double cpu_s = checked->region.cpu_s;
	/* What such a node holds of the rest was only passing through, to the regions around it. */
	bool has_wall_only = checked->frame && !plan_reads_all_in_calls(collector->job->plan);
	bool is_untimed = checked->untimed > 0 && checked->untimed >= checked->calls &&
			  checked->region.wall_s == 0;

	ids[index] = add_node(tree, ids[checked->parent], collector->shm, node, checked->kind);
	if (!ids[index])
		return false;
	struct region *region = call_tree_node(tree, ids[index]);
	checked->region.node = region->node;
	*region = checked->region;
	region->calls = (double)checked->calls;
	region->wall_s = is_untimed ? UNMEASURED : region->wall_s;
	region->cpu_s = has_wall_only || is_untimed ? UNMEASURED : cpu_s;
	region->counters =
		counts_from_readings(collector->counts, collector->job,
				     has_wall_only || is_untimed ? NULL : checked->counts,
				     cpu_s > 0 ? 1 - checked->uncounted_s / cpu_s : 1);
	for (int i = 0; i < SHM_COMPONENTS; i++)
		region->components[i] = component_value(&node->components[i]);
	gpu_share_fill(collector->gpu_share, index, region);
	return region->counters != NULL;
}

static void add_library_call(struct call_tree *calls, const struct preload_shm *shm,
			     const struct shm_node *node)
{
	uint32_t kind = node->kind, id;
	uint64_t count = node->calls;

	if (kind < FRAME_REGION_KINDS || kind >= FRAME_KINDS || count == 0 ||
	    !(id = add_node(calls, 0, shm, node, kind)))
		return;
	struct library_call *call = call_tree_node(calls, id);
	call->calls = (double)count;
	call->wall_s = seconds(node->wall_ns);
	call->bytes = (double)node->bytes;
}

/* A region with no timed call has no time, which needs no warning. */
static void note_untimed(struct record *record, const struct checked_node *nodes, size_t count)
{
	double untimed = 0;

	for (size_t i = 1; i < count; i++)
		if (nodes[i].valid && nodes[i].untimed < nodes[i].calls)
			untimed += (double)nodes[i].untimed;
	if (untimed > 0)
		record_warn(record, "regions", REASON_LOWER_BOUND,
			    "calls that were counted but not timed, so that their time went to the "
			    "caller: %.0f",
			    untimed);
}

uint32_t *collect_regions(const struct collector *collector)
{
	const struct preload_shm *shm = collector->shm;
	struct record *record = collector->job->record;
	uint32_t count = MAX(shm_at_most(shm->node_count, SHM_NODES), 1);
	struct checked_node *nodes = calloc(count, sizeof(*nodes));
	uint32_t *ids = calloc(SHM_NODES, sizeof(*ids));
	bool whole = nodes && ids;

	if (whole) {
		nodes[0].valid = true;
		for (uint32_t i = 1; i < count; i++) {
			read_node(&shm->nodes[i], nodes, i);
			add_library_call(&record->preload.calls, shm, &shm->nodes[i]);
		}
		add_tallies(shm, nodes, count);
		close_open_regions(collector, nodes, count);
		for (uint32_t i = count - 1; i > 0; i--)
			if (nodes[i].valid)
				add_to_parent(nodes, i);
		for (uint32_t i = 1; whole && i < count; i++)
			whole = !nodes[i].used || add_region(collector, nodes, ids, i);
		note_untimed(record, nodes, count);
		whole = whole && (!collector->has_spans || collect_spans(collector, ids));
	}
	if (!whole)
		record_warn(record, "regions", REASON_OUT_OF_MEMORY,
			    "timem ran out of memory, and some are missing");
	free(nodes);
	return ids;
}
