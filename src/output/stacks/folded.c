/* --folded: a line for each stack with its CPU time, as flamegraph.pl and its kin read it. */
#include "config.h"

#include "base/quote.h"
#include "output/output.h"

#include <inttypes.h>

/*
 * The format has no quoting. A semicolon would split the frame, and a last word that is a number
 * would pass for the first count of a differential graph.
 */
static void add_name(struct buf *stack, const char *name)
{
	size_t start = stack->len;

	quote_visible(stack, *name ? name : "?");
	if (stack->failed)
		return;
	char *text = stack->data + start, *space = strrchr(text, ' ');
	if (space && space[1 + strspn(space + 1, "0123456789.")] == '\0')
		*space = '_';
	while ((text = strchr(text, ';')))
		*text = ':';
}

static void write_folded(struct output *output, const struct record *record)
{
	const struct call_tree *tree = &record->profile.tree;
	size_t ends[PROFILE_DEPTH_MOST + 2] = { 0 };
	struct buf stack = { 0 };

	for (uint32_t id = 0; (id = call_tree_next(tree, id));) {
		const struct profile_node *node = profile_node(tree, id);
		uint32_t depth = MIN(node->node.depth, PROFILE_DEPTH_MOST);
		int64_t microseconds = profile_microseconds(node->self_s);
		buf_truncate(&stack, ends[depth]);
		buf_puts(&stack, depth > 0 ? ";" : "");
		add_name(&stack, call_tree_frame(tree, id)->name);
		ends[depth + 1] = stack.len;
		if (microseconds > 0)
			buf_printf(&output->text, "%s %" PRId64 "\n", buf_text(&stack),
				   microseconds);
	}
	output->text.failed |= stack.failed;
	buf_free(&stack);
}

const struct output_format folded_output = { .needs = NEED_PROFILE, .write = write_folded };
