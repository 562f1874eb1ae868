#include "config.h"

#include "record/call_tree.h"

#include "base/buf.h"

#include <stdlib.h>

/* A deep tree of long names would otherwise make the record grow with the square of its size. */
#define LONGEST_PATH 2048

const char *const frame_kind_names[FRAME_ALL_KINDS] = {
#define FRAME_KIND(id, name) name,
#include "base/frame_kinds.def"
#undef FRAME_KIND
	"program", "native", "python", "jit", "other",
};

/* The frames or the nodes, as a hash table. */
struct hashed_list {
	void *elements;
	size_t count, size;
};

static struct hash_link *link_of(struct hashed_list list, uint32_t id)
{
	return (struct hash_link *)((char *)list.elements + (id - 1) * list.size);
}

/* There are as many buckets as the greatest power of two within the count. */
static uint32_t *bucket_of(struct hashed_list list, uint32_t hash)
{
	uint32_t buckets = UINT32_C(1) << (31 - __builtin_clz((uint32_t)list.count));
	return &link_of(list, 1 + hash % buckets)->bucket;
}

static uint32_t first_in_bucket(struct hashed_list list, uint32_t hash)
{
	return list.count > 0 ? *bucket_of(list, hash) : 0;
}

/* Enters the last element, and all the others again if the buckets have doubled. */
static void enter_last(struct hashed_list list)
{
	uint32_t first = list.count & (list.count - 1) ? list.count : 1;

	for (uint32_t id = first; id <= list.count; id++)
		link_of(list, id)->bucket = 0;
	for (uint32_t id = first; id <= list.count; id++) {
		uint32_t *bucket = bucket_of(list, link_of(list, id)->hash);
		link_of(list, id)->next = *bucket;
		*bucket = id;
	}
}

static struct hashed_list frames_of(const struct call_tree *tree)
{
	return (struct hashed_list){ tree->frames, tree->frame_count, sizeof(*tree->frames) };
}

static struct hashed_list nodes_of(const struct call_tree *tree)
{
	return (struct hashed_list){ tree->nodes, tree->count, tree->schema->size };
}

/* FNV-1a, folded so that the low bits depend on all of them. */
static uint32_t hash_bytes(uint32_t hash, const void *bytes, size_t len)
{
	for (size_t i = 0; i < len; i++)
		hash = (hash ^ ((const unsigned char *)bytes)[i]) * 16777619U;
	return hash ^ hash >> 16;
}

static int compare_texts(const char *a, const char *b)
{
	return a && b ? strcmp(a, b) : !b - !a;
}

int frames_compare(const struct frame *a, const struct frame *b)
{
	int order = strcmp(a->name, b->name);

	order = order ? order : compare_texts(a->module, b->module);
	order = order ? order : compare_texts(a->file, b->file);
	order = order ? order : (a->line > b->line) - (a->line < b->line);
	return order ? order : (int)a->kind - (int)b->kind;
}

/* Python has a "<module>" at line 1 of each file. */
static uint32_t hash_of_frame(const struct frame *frame)
{
	uint32_t hash = hash_bytes(frame->line, frame->name, strlen(frame->name));

	hash = frame->module ? hash_bytes(hash, frame->module, strlen(frame->module)) : hash;
	return frame->file ? hash_bytes(hash, frame->file, strlen(frame->file)) : hash;
}

static uint32_t find_frame(const struct call_tree *tree, const struct frame *frame, uint32_t hash)
{
	for (uint32_t id = first_in_bucket(frames_of(tree), hash); id;
	     id = tree->frames[id - 1].link.next)
		if (tree->frames[id - 1].link.hash == hash &&
		    frames_equal(&tree->frames[id - 1], frame))
			return id;
	return 0;
}

/* The frame's number; 0 if memory runs out. */
static uint32_t intern(struct call_tree *tree, const struct frame *frame)
{
	uint32_t hash = hash_of_frame(frame), id = find_frame(tree, frame, hash);

	if (id)
		return id;
	struct frame copy = { .link.hash = hash, .line = frame->line, .kind = frame->kind };
	bool is_whole = (copy.name = strdup(frame->name)) &&
			(!frame->module || (copy.module = strdup(frame->module))) &&
			(!frame->file || (copy.file = strdup(frame->file)));
	if (!is_whole || !APPEND(tree->frames, tree->frame_count, copy)) {
		fields_free(&frame_schema, &copy);
		return 0;
	}
	enter_last(frames_of(tree));
	return tree->frame_count;
}

static uint32_t hash_of_node(uint32_t parent, uint32_t frame)
{
	return hash_bytes(parent * 2654435761U, &frame, sizeof(frame));
}

uint32_t call_tree_add(struct call_tree *tree, uint32_t parent, const struct frame *frame)
{
	uint32_t frame_id = intern(tree, frame);
	void *nodes = frame_id ? array_grow(tree->nodes, tree->count, tree->schema->size) : NULL;

	if (!nodes)
		return 0;
	tree->nodes = nodes;
	uint32_t id = ++tree->count;
	struct call_node *node = call_tree_node(tree, id), *above = call_tree_node(tree, parent);
	*node = (struct call_node){ .link.hash = hash_of_node(parent, frame_id),
				    .frame = frame_id,
				    .depth = parent ? above->depth + 1 : 0,
				    .parent = parent };
	enter_last(nodes_of(tree));
	if (above->last_child)
		((struct call_node *)call_tree_node(tree, above->last_child))->next_sibling = id;
	else
		above->first_child = id;
	return above->last_child = id;
}

uint32_t call_tree_find(const struct call_tree *tree, uint32_t parent, const struct frame *frame)
{
	uint32_t frame_id = find_frame(tree, frame, hash_of_frame(frame));
	const struct call_node *node;

	for (uint32_t id = first_in_bucket(nodes_of(tree), hash_of_node(parent, frame_id)); id;
	     id = node->link.next) {
		node = call_tree_node(tree, id);
		if (node->parent == parent && node->frame == frame_id)
			return id;
	}
	return 0;
}

uint32_t call_tree_child(struct call_tree *tree, uint32_t parent, const struct frame *frame)
{
	uint32_t id = call_tree_find(tree, parent, frame);
	return id ? id : call_tree_add(tree, parent, frame);
}

void call_tree_free(struct call_tree *tree)
{
	const struct field whole = { "tree", .type = FIELD_TREE, .schema = tree->schema };

	fields_free(&(struct schema){ .fields = &whole, .count = 1 }, tree);
	*tree = (struct call_tree){ .schema = whole.schema };
}

uint32_t call_tree_next(const struct call_tree *tree, uint32_t id)
{
	const struct call_node *node = call_tree_node(tree, id);

	if (node->first_child)
		return node->first_child;
	while (node != &tree->root && !node->next_sibling)
		node = call_tree_node(tree, node->parent);
	return node->next_sibling;
}

/* Turns the path of a node's parent into its own. Returns the length that its children continue. */
static size_t extend_path(struct buf *path, const struct call_node *node, const char *name)
{
	if (path->len > LONGEST_PATH && !has_suffix(path->data, "/..."))
		buf_puts(path, "/...");
	size_t above = path->len;
	buf_printf(path, "%s%s", node->depth > 0 ? "/" : "", name);
	return above > LONGEST_PATH ? above : path->len;
}

bool call_tree_walk(const struct call_tree *tree, call_visitor *visit, void *context)
{
	size_t *path_ends = calloc(tree->count + 1, sizeof(*path_ends));
	struct buf path = { 0 };

	for (uint32_t id = 0; path_ends && (id = call_tree_next(tree, id));) {
		const struct call_node *node = call_tree_node(tree, id);
		const struct frame *frame = call_tree_frame(tree, id);
		buf_truncate(&path, path_ends[node->parent]);
		path_ends[id] = extend_path(&path, node, frame->name);
		visit(context, node, frame, buf_text(&path));
	}
	bool is_whole = path_ends && !path.failed;
	buf_free(&path);
	free(path_ends);
	return is_whole;
}

double call_tree_self(const struct call_tree *tree, uint32_t id, size_t offset)
{
	const struct call_node *node = call_tree_node(tree, id);
	double self = *(const double *)((const char *)node + offset);

	for (id = node->first_child; id; id = node->next_sibling) {
		node = call_tree_node(tree, id);
		self -= fold(FOLD_SUM, 0, *(const double *)((const char *)node + offset));
	}
	return self < 0 ? 0 : self;
}

/* `from` is left with nothing to free. */
static void move_figures(const struct schema *schema, struct call_node *to, struct call_node *from)
{
	memcpy(to + 1, from + 1, schema->size - sizeof(*to));
	memset(from + 1, 0, schema->size - sizeof(*from));
}

bool call_tree_merge(struct call_tree *sum, struct call_tree *more, size_t most,
		     struct merge_scope scope)
{
	uint32_t *ids_in_sum = calloc(more->count + 1, sizeof(*ids_in_sum));
	bool is_whole = ids_in_sum != NULL;

	for (uint32_t id = 1; ids_in_sum && id <= more->count; id++) {
		struct call_node *node = call_tree_node(more, id);
		const struct frame *frame = call_tree_frame(more, id);
		uint32_t parent = ids_in_sum[node->parent], *match = &ids_in_sum[id];
		if (node->parent && !parent)
			continue;
		if ((*match = call_tree_find(sum, parent, frame)))
			fields_merge(sum->schema, call_tree_node(sum, *match), node, scope);
		else if (sum->count < most && (*match = call_tree_add(sum, parent, frame)))
			move_figures(sum->schema, call_tree_node(sum, *match), node);
		else
			is_whole = false;
	}
	free(ids_in_sum);
	return is_whole;
}
