#include "config.h"

#include "record/profile.h"

#include <stdlib.h>

const char *const profile_method_names[PROFILE_METHODS] = {
	[PROFILE_PERF] = "perf",
	[PROFILE_TIMER] = "timer",
};

static const struct frame other_stacks = { .name = (char *)PROFILE_OTHER_STACKS,
					   .kind = FRAME_OTHER };

uint32_t profile_add(struct call_tree *tree, uint32_t parent, const struct frame *frame,
		     double self_s, double self_wait_s)
{
	const struct call_node *above = call_tree_node(tree, parent);
	uint32_t id =
		above->depth < PROFILE_DEPTH_MOST ? call_tree_child(tree, parent, frame) : parent;

	if (id) {
		profile_node(tree, id)->self_s += self_s;
		profile_node(tree, id)->self_wait_s += self_wait_s;
	}
	return id;
}

struct profile_total profile_whole(const struct call_tree *tree)
{
	struct profile_total whole = { 0 };

	for (uint32_t id = 1; id <= tree->count; id++) {
		whole.cpu_s += profile_node(tree, id)->self_s;
		whole.wait_s += profile_node(tree, id)->self_wait_s;
	}
	return (struct profile_total){ profile_round(whole.cpu_s), profile_round(whole.wait_s) };
}

struct profile_total *profile_totals(const struct call_tree *tree)
{
	struct profile_total *totals = calloc(tree->count + 1, sizeof(*totals));

	for (uint32_t id = tree->count; totals && id > 0; id--) {
		const struct profile_node *node = profile_node(tree, id);
		totals[node->node.parent].cpu_s += totals[id].cpu_s += node->self_s;
		totals[node->node.parent].wait_s += totals[id].wait_s += node->self_wait_s;
	}
	return totals;
}

/* What pruning knows of a node. */
struct candidate {
	uint32_t children_left; /* that are not kept */
	uint32_t new_id;
	bool is_kept;
};

struct weighed_node {
	double weight;
	uint32_t id;
};

/* A parent weighs no less than its child, and has the lower number, so it comes first. */
static int by_weight(const void *left, const void *right)
{
	const struct weighed_node *a = left, *b = right;

	if (a->weight != b->weight)
		return a->weight < b->weight ? 1 : -1;
	return (a->id > b->id) - (a->id < b->id);
}

static double share(double part, double whole)
{
	return whole > 0 ? part / whole : 0;
}

/* Weights are shares, since idle threads can wait for far longer than the job runs. */
static struct weighed_node *heaviest_first(const struct call_tree *tree,
					   const struct profile_total *totals)
{
	struct weighed_node *order = calloc(tree->count, sizeof(*order));

	if (!order)
		return NULL;
	for (uint32_t id = 1; id <= tree->count; id++)
		order[id - 1] =
			(struct weighed_node){ share(totals[id].cpu_s, totals->cpu_s) +
						       share(totals[id].wait_s, totals->wait_s),
					       id };
	qsort(order, tree->count, sizeof(*order), by_weight);
	return order;
}

/* A node that has children left over needs one more node, to stand for them. */
static void choose_kept(const struct call_tree *tree, const struct weighed_node *order,
			struct candidate *nodes, size_t most)
{
	size_t needed = 1;

	for (uint32_t id = 1; id <= tree->count; id++)
		nodes[profile_node(tree, id)->node.parent].children_left++;
	nodes[0].is_kept = true;
	for (size_t i = 0; i < tree->count; i++) {
		uint32_t id = order[i].id;
		struct candidate *parent = &nodes[profile_node(tree, id)->node.parent];
		size_t more = (nodes[id].children_left > 0) + (parent->children_left > 1);
		if (!parent->is_kept || needed + more > most ||
		    frames_equal(call_tree_frame(tree, id), &other_stacks))
			continue;
		needed += more;
		parent->children_left--;
		nodes[id].is_kept = true;
	}
}

static bool copy_kept(struct call_tree *to, const struct call_tree *tree,
		      const struct profile_total *totals, struct candidate *nodes)
{
	for (uint32_t id = 1; id <= tree->count; id++) {
		const struct profile_node *node = profile_node(tree, id);
		const struct candidate *parent = &nodes[node->node.parent];
		if (!parent->is_kept)
			continue;
		nodes[id].new_id =
			nodes[id].is_kept
				? profile_add(to, parent->new_id, call_tree_frame(tree, id),
					      node->self_s, node->self_wait_s)
				: profile_add(to, parent->new_id, &other_stacks, totals[id].cpu_s,
					      totals[id].wait_s);
		if (!nodes[id].new_id)
			return false;
	}
	return true;
}

bool profile_prune(struct call_tree *tree, size_t most)
{
	if (tree->count <= MAX(most, 1))
		return true;
	struct call_tree pruned = { .schema = tree->schema };
	struct profile_total *totals = profile_totals(tree);
	struct weighed_node *order = totals ? heaviest_first(tree, totals) : NULL;
	struct candidate *nodes = order ? calloc(tree->count + 1, sizeof(*nodes)) : NULL;

	if (nodes)
		choose_kept(tree, order, nodes, most);
	bool is_done = nodes && copy_kept(&pruned, tree, totals, nodes);
	call_tree_free(is_done ? tree : &pruned);
	if (is_done)
		*tree = pruned;
	free(nodes);
	free(order);
	free(totals);
	return is_done;
}

static int longer_first(double a, double b)
{
	return (a < b) - (a > b);
}

static int by_self_time(const void *left, const void *right)
{
	const struct profile_function *a = left, *b = right;
	int order = longer_first(a->self_s, b->self_s);

	order = order ? order : longer_first(a->total_s, b->total_s);
	order = order ? order : longer_first(a->wait_s, b->wait_s);
	return order ? order : frames_compare(a->frame, b->frame);
}

/* `open` counts the nodes of each frame on the way from the root. Only the outermost adds a total.
 */
static void sum_by_frame(const struct call_tree *tree, const struct profile_total *totals,
			 uint32_t *open, struct profile_function *by_frame)
{
	for (uint32_t id = 0, last = 0; (id = call_tree_next(tree, id)); last = id) {
		const struct profile_node *node = profile_node(tree, id);
		struct profile_function *function = &by_frame[node->node.frame - 1];
		for (; last != node->node.parent; last = profile_node(tree, last)->node.parent)
			open[profile_node(tree, last)->node.frame]--;
		function->frame = call_tree_frame(tree, id);
		function->self_s = profile_round(function->self_s + node->self_s);
		function->self_wait_s = profile_round(function->self_wait_s + node->self_wait_s);
		if (open[node->node.frame]++ == 0) {
			function->total_s = profile_round(function->total_s + totals[id].cpu_s);
			function->wait_s = profile_round(function->wait_s + totals[id].wait_s);
		}
	}
}

struct profile_function *profile_functions(const struct call_tree *tree, size_t *count)
{
	struct profile_total *totals = profile_totals(tree);
	uint32_t *open = totals ? calloc(tree->frame_count + 1, sizeof(*open)) : NULL;
	struct profile_function *list = open ? calloc(tree->frame_count + 1, sizeof(*list)) : NULL;

	*count = 0;
	if (list) {
		sum_by_frame(tree, totals, open, list);
		for (const struct profile_function *one = list; one < list + tree->frame_count;
		     one++)
			if (one->frame && (one->frame->kind != FRAME_PROGRAM ||
					   one->self_s + one->self_wait_s > 0))
				list[(*count)++] = *one;
		qsort(list, *count, sizeof(*list), by_self_time);
	}
	free(open);
	free(totals);
	return list;
}
