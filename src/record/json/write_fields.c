#include "config.h"

#include "record/json/write_fields.h"

void write_count(struct json *j, const struct counter *counter, struct count count, bool value_only)
{
	if (!measured(count.value)) {
		json_nothing(j, counter->name);
		return;
	}
	json_begin_object(j, counter->name);
	json_number(j, "value", count.value, 0);
	if (!value_only) {
		json_number(j, "coverage", count.coverage, COVERAGE_DECIMALS);
		json_bool(j, "user_only", counter->user_only);
	}
	json_end_object(j);
}

static void write_words(struct json *j, const char *key, const char *words)
{
	struct buf word = { 0 };

	json_begin_array(j, key);
	while (field_next_word(&word, &words))
		json_text(j, NULL, buf_text(&word));
	json_end_array(j);
	buf_free(&word);
}

/* A line of a log has no history, as it has no timeline. */
static bool is_left_out(const struct record_writer *w, const struct field *field, const void *item)
{
	if (!field->name || field->when & ~w->features)
		return true;
	if (field->flags & IS_SPARSE && field->type == FIELD_LIST)
		return *field_count(field, item) == 0 || w->layout == JSON_LINE;
	return field->flags & IS_SPARSE && !(*(const double *)field_at(field, item) > 0);
}

/* NOLINTBEGIN(misc-no-recursion): no deeper than the schemas nest */

struct tree_writer {
	const struct record_writer *w;
	const struct schema *schema;
};

static void write_node(void *context, const struct call_node *node, const struct frame *frame,
		       const char *path)
{
	const struct tree_writer *tree = context;
	struct json *j = tree->w->json;

	json_begin_object(j, NULL);
	json_text(j, "name", frame->name);
	json_text(j, "path", path);
	json_whole(j, "depth", node->depth);
	json_text(j, "kind", frame_kind_names[frame->kind]);
	if (frame->file) {
		json_text(j, "file", frame->file);
		json_whole(j, "line", frame->line);
	}
	write_fields(tree->w, tree->schema, node);
	json_end_object(j);
}

static void write_container(const struct record_writer *w, const struct field *field,
			    const void *item)
{
	const struct record *record = w->record;
	const struct component *components = record->preload.components;
	const void *member = field_at(field, item);
	bool is_array = field->type == FIELD_LIST || field->type == FIELD_TREE;
	struct json *j = w->json;

	(is_array ? json_begin_array : json_begin_object)(j, field->name);
	if (field->type == FIELD_OBJECT)
		write_fields(w, field->schema, member);
	if (field->type == FIELD_TREE &&
	    !call_tree_walk(member, write_node, &(struct tree_writer){ w, field->schema }))
		j->out->failed = true;
	for (size_t i = 0; field->type == FIELD_LIST && i < *field_count(field, item); i++) {
		json_begin_object(j, NULL);
		write_fields(w, field->schema, field_element(field, item, i));
		json_end_object(j);
	}
	for (size_t i = 0; field->type == FIELD_COUNTS && i < record->counter_count; i++)
		write_count(j, &record->counters[i], count_at(*(struct count *const *)member, i),
			    field->flags & VALUES_ONLY);
	for (int i = 0; field->type == FIELD_COMPONENTS && i < COMPONENTS_MOST; i++)
		if (components[i].name[0])
			json_double(j, components[i].name, ((const double *)member)[i]);
	(is_array ? json_end_array : json_end_object)(j);
}

void write_field(const struct record_writer *w, const struct field *field, const void *item)
{
	const void *member = field_at(field, item);
	const char *key = field->name;
	struct json *j = w->json;

	if (field->null_unless & ~w->features ||
	    (field->flags & IS_NULLABLE && *(const int *)member == field->absent))
		json_nothing(j, key);
	else if (field->flags & IS_BOOLEAN)
		json_bool(j, key, field->derive(item) != 0);
	else if (field->derive)
		json_number(j, key, field->derive(item), field_decimals(field));
	else if (field->type == FIELD_NUMBER)
		json_number(j, key, *(const double *)member, field_decimals(field));
	else if (field->type == FIELD_INT)
		json_whole(j, key, *(const int *)member);
	else if (field->type == FIELD_FLAG)
		json_bool(j, key, *(const bool *)member);
	else if (field->type == FIELD_CHOICE)
		json_text(j, key, field->choices[*(const unsigned *)member]);
	else if (field->type == FIELD_NAME)
		json_text(j, key, member);
	else if (field->flags & ARE_WORDS && *(char *const *)member)
		write_words(j, key, *(char *const *)member);
	else if (field->type == FIELD_TEXT)
		json_text(j, key, *(char *const *)member);
	else
		write_container(w, field, item);
}

void write_fields(const struct record_writer *w, const struct schema *schema, const void *item)
{
	schema_for_each(schema, field)
		if (!is_left_out(w, field, item))
			write_field(w, field, item);
}

/* NOLINTEND(misc-no-recursion) */
