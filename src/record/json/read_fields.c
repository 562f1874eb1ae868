/* Reading a struct of the record from JSON, by its schema. */
#include "config.h"

#include "record/json/values.h"

#include <stdlib.h>

static double read_number(const struct field *field, const json_t *value)
{
	double number = within_reason(value_number(value), most_of(field));
	return field->flags & IS_AMOUNT && !measured(number) ? 0 : number;
}

struct count read_count(const json_t *count)
{
	const struct field coverage = { .flags = IS_AMOUNT };

	return (struct count){ member_count(count, "value"),
			       read_number(&coverage, json_object_get(count, "coverage")) };
}

static bool read_counts(const struct record *record, struct count **counts, const json_t *object)
{
	*counts = calloc(record->counter_count + 1, sizeof(**counts));
	for (size_t i = 0; *counts && i < record->counter_count; i++)
		(*counts)[i] = read_count(member_named(object, record->counters[i].name));
	return *counts != NULL;
}

static bool join_words(char **text, const json_t *list)
{
	struct buf words = { 0 };
	const json_t *word;
	size_t i;

	json_array_foreach(list, i, word) {
		if (i > 0)
			buf_putc(&words, WORD_SEPARATOR);
		buf_puts(&words, json_is_string(word) ? text_bytes(json_string_value(word)) : "");
	}
	bool is_whole = !words.failed && (words.len == 0 || (*text = strdup(words.data)));
	buf_free(&words);
	return is_whole;
}

/* Whatever depth the JSON gives, the nodes must make a tree. */
static uint32_t find_parent(const struct call_tree *tree, uint32_t depth)
{
	uint32_t id = tree->count;
	const struct call_node *node;

	while (id && (node = call_tree_node(tree, id))->depth >= depth)
		id = node->parent;
	return id;
}

/* NOLINTBEGIN(misc-no-recursion): no deeper than the schemas nest */

static bool read_node(const struct record *record, struct call_tree *tree, const json_t *object)
{
	int kind = place_of(member_text(object, "kind"), frame_kind_names, FRAME_REGION_KINDS);
	const char *file = text_bytes(member_text(object, "file"));
	const struct frame frame = { .name = (char *)text_bytes(member_text(object, "name")),
				     .file = *file ? (char *)file : NULL,
				     .line = *file ? member_int(object, "line", 0) : 0,
				     .kind = kind >= 0 ? kind : FRAME_MARKED };
	uint32_t id =
		call_tree_add(tree, find_parent(tree, member_int(object, "depth", 0)), &frame);

	return id && read_fields(record, tree->schema, call_tree_node(tree, id), object);
}

static bool read_elements(const struct record *record, const struct field *field, void *item,
			  const json_t *array)
{
	const json_t *object;
	void *element;
	size_t i;

	list_for_each(array, i, object)
		if (field->type == FIELD_TREE
			    ? !read_node(record, field_at(field, item), object)
			    : !(element = field_append(field, item)) ||
				      !read_fields(record, field->schema, element, object))
			return false;
	return true;
}

bool read_field(const struct record *record, const struct field *field, void *item,
		const json_t *object)
{
	const json_t *value = json_object_get(object, field->name);
	const char *text = json_is_string(value) ? json_string_value(value) : "";
	void *member = field_at(field, item);

	switch (field->type) {
	case FIELD_NONE:
		break;
	case FIELD_NUMBER:
		*(double *)member = read_number(field, value);
		break;
	case FIELD_INT:
		*(int *)member = member_int(object, field->name, field->absent);
		break;
	case FIELD_FLAG:
		*(bool *)member = json_is_true(value);
		break;
	case FIELD_CHOICE:
		*(unsigned *)member = MAX(place_of(text, field->choices, field->choice_count), 0);
		break;
	case FIELD_NAME:
		snprintf(member, field->size, "%s", text_bytes(text));
		break;
	case FIELD_TEXT:
		if (field->flags & ARE_WORDS)
			return join_words(member, value);
		return !*text || (*(char **)member = strdup(text_bytes(text)));
	case FIELD_COUNTS:
		return read_counts(record, member, value);
	case FIELD_COMPONENTS:
		/* Their units are not known, so any number may be right. */
		for (int i = 0; i < COMPONENTS_MOST; i++)
			((double *)member)[i] = value_number(
				member_named(value, record->preload.components[i].name));
		break;
	case FIELD_OBJECT:
		return read_fields(record, field->schema, member, value);
	case FIELD_LIST:
	case FIELD_TREE:
		return read_elements(record, field, item, value);
	}
	return true;
}

bool read_fields(const struct record *record, const struct schema *schema, void *item,
		 const json_t *object)
{
	schema_for_each(schema, field)
		if (field->name && !read_field(record, field, item, object))
			return false;
	return true;
}

/* NOLINTEND(misc-no-recursion) */
