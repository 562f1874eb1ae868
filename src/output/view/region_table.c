/* Regions as a tree or flat, with the time that each spent outside the regions inside it. */
#include "config.h"

#include "output/view/tables.h"

#include <stdlib.h>

#define WALL offsetof(struct region, wall_s)

/* All the regions that have one frame. */
struct flat_region {
	struct region sum;
	double self_s;
};

bool regions_have_calls(const struct call_tree *tree)
{
	for (size_t i = 0; i < tree->frame_count; i++)
		if (tree->frames[i].kind == FRAME_FUNCTION || tree->frames[i].kind == FRAME_PYTHON)
			return true;
	return false;
}

static void add_region(struct table *table, const struct record *record, const struct frame *frame,
		       uint32_t depth, const struct region *region, double self_s)
{
	if (!frame_row(table, frame, depth))
		return;
	schema_cells(table, record, &region_schema, region);
	table_cell(table, "self", self_s, units_seconds);
}

/* A parent's time includes its children's, so the regions that are shown still form a tree. */
static size_t add_tree(struct table *table, const struct record *record, size_t most)
{
	const struct call_tree *tree = &record->preload.regions;
	const struct region *regions = tree->nodes;
	double least = table_threshold(&regions->wall_s, sizeof(*regions), tree->count, most);
	bool with_self = regions_have_calls(tree);

	for (uint32_t id = 0; (id = call_tree_next(tree, id)) && table->row_count < 2 * most;) {
		const struct region *region = &regions[id - 1];
		if (fold(FOLD_MAX, 0, region->wall_s) >= fold(FOLD_MAX, 0, least))
			add_region(table, record, call_tree_frame(tree, id), region->node.depth,
				   region, with_self ? call_tree_self(tree, id, WALL) : UNMEASURED);
	}
	return tree->count;
}

static bool is_inside_itself(const struct call_tree *tree, const struct call_node *node)
{
	for (uint32_t id = node->parent; id;) {
		const struct call_node *outer = call_tree_node(tree, id);
		if (outer->frame == node->frame)
			return true;
		id = outer->parent;
	}
	return false;
}

static void add_to_flat(struct flat_region *flat, const struct record *record, uint32_t id)
{
	const struct call_tree *tree = &record->preload.regions;
	struct region region = *(const struct region *)call_tree_node(tree, id);
	double self_s = call_tree_self(tree, id, WALL);
	struct count *counts = flat->sum.counters;

	if (flat->sum.node.frame == 0) {
		*flat = (struct flat_region){ region, self_s };
		flat->sum.counters = counts = calloc(record->counter_count + 1, sizeof(*counts));
		for (size_t i = 0; counts && i < record->counter_count; i++)
			counts[i] = count_at(region.counters, i);
		return;
	}
	flat->self_s = fold(FOLD_SUM, flat->self_s, self_s);
	/* The outer call has all of this one's figures already. */
	if (is_inside_itself(tree, &region.node)) {
		flat->sum.calls += region.calls;
		return;
	}
	region.counters = counts ? region.counters : NULL;
	fields_merge(&region_schema, &flat->sum, &region,
		     (struct merge_scope){ .counter_count = record->counter_count });
	/* These do not add up over paths. */
	flat->sum.longest_wall_s = flat->sum.gpu_mean_power_w = flat->sum.gpu_peak_memory_bytes =
		UNMEASURED;
}

static int by_self_time(const void *left, const void *right)
{
	const struct flat_region *a = left, *b = right;
	double first = fold(FOLD_MAX, 0, a->self_s), second = fold(FOLD_MAX, 0, b->self_s);

	if (first != second)
		return first < second ? 1 : -1;
	return (a->sum.node.frame > b->sum.node.frame) - (a->sum.node.frame < b->sum.node.frame);
}

static size_t add_flat(struct table *table, const struct record *record, size_t most)
{
	const struct call_tree *tree = &record->preload.regions;
	struct flat_region *flat = calloc(tree->frame_count, sizeof(*flat));

	if (!flat)
		return 0;
	for (uint32_t id = 1; id <= tree->count; id++)
		add_to_flat(&flat[((const struct call_node *)call_tree_node(tree, id))->frame - 1],
			    record, id);
	qsort(flat, tree->frame_count, sizeof(*flat), by_self_time);
	for (size_t i = 0; i < tree->frame_count; i++) {
		if (flat[i].sum.node.frame != 0 && table->row_count < most)
			add_region(table, record, &tree->frames[flat[i].sum.node.frame - 1], 0,
				   &flat[i].sum, flat[i].self_s);
		free(flat[i].sum.counters);
	}
	free(flat);
	return tree->frame_count;
}

size_t region_table(struct table *table, const struct record *record, bool is_flat, size_t most)
{
	if (record->preload.regions.count == 0)
		return 0;
	return (is_flat ? add_flat : add_tree)(table, record, most);
}
