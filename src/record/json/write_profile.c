/*
 * The member "profile". Its tree is a flat list, so that no depth of stack is too much for a JSON
 * parser, and its nodes name their frames by their places in "functions".
 */
#include "config.h"

#include "record/json/write_fields.h"

#include "record/profile_sum.h"

#include <stdlib.h>

#define DECIMALS 6

static void write_function(const struct record_writer *w, const struct profile_function *function)
{
	struct json *j = w->json;
	const struct frame *frame = function->frame;

	json_begin_object(j, NULL);
	json_text(j, "name", frame->name);
	json_text(j, "kind", frame_kind_names[frame->kind]);
	json_text(j, "module", frame->module);
	json_text(j, "file", frame->file);
	json_number(j, "line", frame->line > 0 ? frame->line : UNMEASURED, 0);
	json_number(j, "self_s", function->self_s, DECIMALS);
	json_number(j, "total_s", function->total_s, DECIMALS);
	json_number(j, "wait_s", function->wait_s, DECIMALS);
	if (w->features & WITH_RANKS) {
		struct function_spread spread = profile_spread(&w->record->profile, frame);
		write_fields(w, &function_spread_schema, &spread);
	}
	json_end_object(j);
}

/* `places` has the place of each frame's function. */
static void write_tree(struct json *j, const struct call_tree *tree, const uint32_t *places)
{
	int spread = j->spread;

	json_begin_array(j, "tree");
	j->spread = 0;
	for (uint32_t id = 0; (id = call_tree_next(tree, id));) {
		const struct profile_node *node = profile_node(tree, id);
		const struct frame *frame = call_tree_frame(tree, id);
		json_begin_array(j, NULL);
		json_whole(j, NULL, node->node.depth);
		if (frame->kind == FRAME_PROGRAM)
			json_text(j, NULL, frame->name);
		else
			json_whole(j, NULL, places[frame - tree->frames]);
		json_whole(j, NULL, profile_microseconds(node->self_s));
		json_whole(j, NULL, profile_microseconds(node->self_wait_s));
		json_end_array(j);
	}
	json_end_array(j);
	j->spread = spread;
}

void write_profile(const struct record_writer *w, const struct field *field, const void *item)
{
	const struct profile *profile = field_at(field, item);
	const struct call_tree *tree = &profile->tree;
	struct json *j = w->json;
	size_t count;
	struct profile_function *functions = profile_functions(tree, &count);
	uint32_t *places = functions ? calloc(tree->frame_count + 1, sizeof(*places)) : NULL;

	json_begin_object(j, field->name);
	schema_for_each(field->schema, member)
		if (member->type != FIELD_TREE && !(member->when & ~w->features))
			write_field(w, member, profile);
	/* Each function gets a line, as each process does. */
	j->spread += j->spread == j->depth;
	json_begin_array(j, "functions");
	for (size_t i = 0; places && i < count; i++) {
		places[functions[i].frame - tree->frames] = i;
		write_function(w, &functions[i]);
	}
	json_end_array(j);
	j->spread -= j->spread == j->depth + 1;
	if (places)
		write_tree(j, tree, places);
	json_end_object(j);
	j->out->failed |= !places;
	free(places);
	free(functions);
}
