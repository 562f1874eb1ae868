/*
 * A tree of calls or regions. Each distinct frame is stored once, and a node refers to it by its
 * number. What a node measures is up to the tree's schema: its struct begins with a call_node.
 *
 * Nodes are numbered from 1 in the order of adding, so a parent comes before its children. The
 * number 0 is the root, above all frames; as a result, it means that there is no such node.
 */
#ifndef TIMEM_RECORD_CALL_TREE_H
#define TIMEM_RECORD_CALL_TREE_H

#include "record/field.h"

/* The hash table lives in the list: element i also holds the head of bucket i. */
struct hash_link {
	uint32_t hash, bucket, next;
};

struct frame {
	struct hash_link link;
	char *name;
	char *module; /* the base name of the file that has its code; or NULL */
	char *file;   /* of its source; or NULL */
	int line;     /* or 0 */
	enum frame_kind kind;
};

struct call_node {
	struct hash_link link;
	uint32_t frame;
	uint32_t depth; /* 0 at the top */
	uint32_t parent, first_child, last_child, next_sibling;
};

/* Starts zeroed, but for its schema. */
struct call_tree {
	const struct schema *schema;
	struct call_node root;
	struct frame *frames;
	size_t frame_count;
	void *nodes;
	size_t count;
};

extern const char *const frame_kind_names[FRAME_ALL_KINDS];

/* An order, as strcmp gives it. */
int frames_compare(const struct frame *a, const struct frame *b);

static inline bool frames_equal(const struct frame *a, const struct frame *b)
{
	return frames_compare(a, b) == 0;
}

/* Valid until the next node is added. */
static inline void *call_tree_node(const struct call_tree *tree, uint32_t id)
{
	return id ? (char *)tree->nodes + (id - 1) * tree->schema->size : (void *)&tree->root;
}

static inline const struct frame *call_tree_frame(const struct call_tree *tree, uint32_t id)
{
	return &tree->frames[((const struct call_node *)call_tree_node(tree, id))->frame - 1];
}

/* Adds a last child with zeroed figures, and a copy of the frame; 0 if memory runs out. */
uint32_t call_tree_add(struct call_tree *tree, uint32_t parent, const struct frame *frame);

/* The child that has this frame; 0 if there is none. */
uint32_t call_tree_find(const struct call_tree *tree, uint32_t parent, const struct frame *frame);

/* The same, but it is added if there is none; 0 if memory runs out. */
uint32_t call_tree_child(struct call_tree *tree, uint32_t parent, const struct frame *frame);

/* Leaves the tree empty, with its schema. For a tree that record_free does not free. */
void call_tree_free(struct call_tree *tree);

/* The node after `id`, with each before those inside it. Start from 0. */
uint32_t call_tree_next(const struct call_tree *tree, uint32_t id);

/* Visits the nodes in that order, each with the names from the top. False if memory runs out. */
typedef void call_visitor(void *context, const struct call_node *node, const struct frame *frame,
			  const char *path);
bool call_tree_walk(const struct call_tree *tree, call_visitor *visit, void *context);

/* The figure at `offset` in a node, less that of its children: for wall time, the self time. */
double call_tree_self(const struct call_tree *tree, uint32_t id, size_t offset);

/*
 * Folds each node of `more` into the one of `sum` that has the same path, and adds the others, up
 * to `most` in all. Returns false if some were dropped. `more` is then only fit to be freed.
 */
bool call_tree_merge(struct call_tree *sum, struct call_tree *more, size_t most,
		     struct merge_scope scope);

#endif
