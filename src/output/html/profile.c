/* The profile on the page: the data from which flame.js draws its graph, and tables. */
#include "config.h"

#include "output/html/parts.h"

#include "output/html/html.h"
#include "output/html/html_table.h"
#include "output/view/profile_tables.h"

#include <inttypes.h>
#include <stdlib.h>

#define MOST_OF_COLUMN 200
#define MOST_CALLERS 25
#define LONGEST_IN_GRAPH 600
#define LONGEST_IN_TABLE 160

/* A line for each frame: its kind, a space, its name, a tab and where it is. */
static void add_frames(struct buf *out, const struct call_tree *tree, const uint32_t *order,
		       size_t count)
{
	struct buf text = { 0 };

	for (size_t i = 0; i < count; i++) {
		struct frame frame = tree->frames[order[i]];
		buf_printf(out, "%s ", frame_kind_names[frame.kind]);
		buf_truncate(&text, 0);
		describe_frame(&text, &(struct frame){ .name = frame.name }, LONGEST_IN_GRAPH);
		size_t name_len = text.len;
		html_text(out, buf_text(&text));
		buf_truncate(&text, 0);
		describe_frame(&text, &frame, LONGEST_IN_GRAPH);
		buf_putc(out, '\t');
		html_text(out, buf_text(&text) + MIN(name_len, text.len));
		buf_putc(out, '\n');
	}
	out->failed |= text.failed;
	buf_free(&text);
}

/* Frames are numbered by their first use, so that a saved record gives the same page. */
static void add_graph(struct buf *out, const struct call_tree *tree)
{
	uint32_t *numbers = calloc(tree->frame_count, sizeof(*numbers));
	uint32_t *order = calloc(tree->frame_count, sizeof(*order)), count = 0;

	out->failed |= !numbers || !order;
	buf_puts(out, "<div class=\"flame\" data-nodes=\"");
	for (uint32_t id = 0; numbers && order && (id = call_tree_next(tree, id));) {
		const struct profile_node *node = profile_node(tree, id);
		uint32_t frame = node->node.frame - 1;
		if (!numbers[frame]) {
			order[count++] = frame;
			numbers[frame] = count;
		}
		buf_printf(out, "%" PRIu32 " %" PRIu32 " %" PRId64 " %" PRId64 "\n",
			   node->node.depth, numbers[frame] - 1, profile_microseconds(node->self_s),
			   profile_microseconds(node->self_wait_s));
	}
	buf_puts(out, "\" data-frames=\"");
	add_frames(out, tree, order, count);
	buf_puts(out, "\">");
	html_remark(out, "The flame graph needs script.");
	buf_puts(out, "</div>\n");
	free(numbers);
	free(order);
}

static void add_functions(struct buf *out, const struct record *record)
{
	size_t count;
	struct profile_function *functions = profile_functions(&record->profile.tree, &count);
	bool *chosen = functions ? calloc(count + 1, sizeof(*chosen)) : NULL;
	struct profile_total whole = profile_whole(&record->profile.tree);
	struct table table = { 0 };
	struct buf *name;

	out->failed |= !chosen;
	if (chosen) {
		choose_greatest(chosen, &functions->self_s, sizeof(*functions), count,
				MOST_OF_COLUMN);
		choose_greatest(chosen, &functions->total_s, sizeof(*functions), count,
				MOST_OF_COLUMN);
		choose_greatest(chosen, &functions->wait_s, sizeof(*functions), count,
				MOST_OF_COLUMN);
	}
	for (size_t i = 0; chosen && i < count; i++) {
		if (!chosen[i] || !(name = table_row(&table)))
			continue;
		describe_frame(name, functions[i].frame, LONGEST_IN_TABLE);
		function_cells(&table, record, &functions[i], whole.cpu_s);
		table_cell(&table, "waited",
			   functions[i].wait_s > 0 ? functions[i].wait_s : UNMEASURED,
			   units_seconds);
	}
	buf_puts(out, "<div class=\"long\">");
	html_table(out, &table,
		   &(struct html_table_style){
			   .names = "function", .bars = "self", .order = "self", .count = count });
	buf_puts(out, "</div>\n");
	free(chosen);
	free(functions);
}

void part_profile(struct buf *out, const struct record *record)
{
	struct table table = { 0 };
	struct buf text = { 0 };

	if (!record->profile.method)
		return;
	describe_sampling(&text, record);
	html_heading(out, "Profile");
	html_remark(out, "%s %s. Times are summed over threads.",
		    table_whole(record->profile.samples).text, buf_text(&text));
	buf_free(&text);
	if (record->profile.tree.count == 0)
		return;
	add_graph(out, &record->profile.tree);
	add_functions(out, record);
	python_functions_table(&table, record, MOST_CALLERS);
	html_table(out, &table,
		   &(struct html_table_style){ .names = "Python function, with its native calls",
					       .bars = "cpu" });
	waiting_functions_table(&table, record, MOST_CALLERS);
	html_table(out, &table,
		   &(struct html_table_style){ .names = "waiting function", .bars = "waited" });
}
