/* The member "profile". The times of its functions follow from the tree, and are not read. */
#include "config.h"

#include "record/json/values.h"

/* A million threads, for as long as any run. */
#define MOST_MICROSECONDS 1e18

static char *text_or_null(const json_t *object, const char *key)
{
	return *member_text(object, key) ? (char *)text_bytes(member_text(object, key)) : NULL;
}

static struct frame read_function(const json_t *function)
{
	int kind = place_of(member_text(function, "kind"), frame_kind_names + FRAME_PROGRAM,
			    FRAME_ALL_KINDS - FRAME_PROGRAM);

	return (struct frame){ .name = (char *)text_bytes(member_text(function, "name")),
			       .module = text_or_null(function, "module"),
			       .file = text_or_null(function, "file"),
			       .line = member_int(function, "line", 0),
			       .kind = kind >= 0 ? FRAME_PROGRAM + kind : FRAME_NATIVE_CODE };
}

static bool read_spreads(struct record *record, const json_t *functions)
{
	struct call_tree *spreads = &record->profile.spreads;
	const json_t *function;
	size_t i;

	json_array_foreach(functions, i, function) {
		if (!(member_count(function, "ranks") > 0))
			continue;
		const struct frame frame = read_function(function);
		uint32_t id = call_tree_child(spreads, 0, &frame);
		if (!id ||
		    !read_fields(record, spreads->schema, call_tree_node(spreads, id), function))
			return false;
	}
	return true;
}

static double number_at(const json_t *node, size_t index, double most)
{
	return within_reason(value_number(json_array_get(node, index)), most);
}

static bool read_tree(struct call_tree *tree, const json_t *nodes, const json_t *functions,
		      struct error *err)
{
	/* The parent of a node of each depth, down to `deepest`. */
	uint32_t parents[PROFILE_DEPTH_MOST + 2] = { 0 };
	double deepest = 0;
	const json_t *node;
	size_t i;

	json_array_foreach(nodes, i, node) {
		const char *program = json_string_value(json_array_get(node, 1));
		double depth = number_at(node, 0, MIN(deepest, PROFILE_DEPTH_MOST));
		double place =
			program ? 0 : number_at(node, 1, (double)json_array_size(functions) - 1);
		double self = number_at(node, 2, MOST_MICROSECONDS);
		double wait = number_at(node, 3, MOST_MICROSECONDS);
		if (!measured(depth + place + self + wait))
			return !error_set(err, 0, "node %zu of the profile's tree is damaged",
					  i + 1);
		const struct frame frame =
			program ? (struct frame){ .name = (char *)text_bytes(program),
						  .kind = FRAME_PROGRAM }
				: read_function(json_array_get(functions, (size_t)place));
		size_t level = (size_t)depth;
		parents[level + 1] =
			profile_add(tree, parents[level], &frame, self / 1e6, wait / 1e6);
		if (!parents[level + 1])
			return false;
		deepest = (double)level + 1;
	}
	return true;
}

bool read_profile(struct record *record, const struct field *field, const json_t *top,
		  struct error *err)
{
	const json_t *object = json_object_get(top, field->name);
	const json_t *nodes = json_object_get(object, "tree");
	const json_t *functions = json_object_get(object, "functions");
	struct profile *profile = &record->profile;

	schema_for_each(field->schema, member)
		if (member->type != FIELD_TREE)
			read_field(record, member, profile, object);
	if (json_array_size(nodes) > PROFILE_NODES_MOST)
		return !error_set(err, 0, "the profile's tree has more than %d nodes",
				  PROFILE_NODES_MOST);
	return !profile->method || (read_tree(&profile->tree, nodes, functions, err) &&
				    read_spreads(record, functions));
}
