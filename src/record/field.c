#include "config.h"

#include "record/field.h"

#include "base/buf.h"
#include "record/call_tree.h"
#include "record/counter.h"
#include "record/preload_data.h"

#include <stdlib.h>

void *field_append(const struct field *list, void *item)
{
	void **elements = field_at(list, item);
	size_t *count = field_count(list, item);
	void *grown = array_grow(*elements, *count, list->schema->size);

	if (!grown)
		return NULL;
	*elements = grown;
	return field_element(list, item, (*count)++);
}

/* NOLINTBEGIN(misc-no-recursion): no deeper than the schemas nest */

/* `before` and `after` are called around the visit of a field's contents; either may be NULL. */
static void walk(const struct schema *schema, void *item, field_visitor *before,
		 field_visitor *after, void *context)
{
	schema_for_each(schema, field) {
		if (!field->name || field->type == FIELD_NONE)
			continue;
		if (before)
			before(context, field, item);
		if (field->type == FIELD_OBJECT)
			walk(field->schema, field_at(field, item), before, after, context);
		for (size_t i = 0; field->type == FIELD_LIST && i < *field_count(field, item); i++)
			walk(field->schema, field_element(field, item, i), before, after, context);
		if (field->type == FIELD_TREE) {
			const struct field lists[] = {
				{ "frames", .type = FIELD_LIST, .schema = &frame_schema,
				  .offset = offsetof(struct call_tree, frames),
				  .count_offset = offsetof(struct call_tree, frame_count) },
				{ "nodes", .type = FIELD_LIST, .schema = field->schema,
				  .offset = offsetof(struct call_tree, nodes),
				  .count_offset = offsetof(struct call_tree, count) },
			};
			walk(&(struct schema){ .fields = lists, .count = COUNT_OF(lists) },
			     field_at(field, item), before, after, context);
		}
		if (after)
			after(context, field, item);
	}
}

static void merge_counts(struct count **sums, struct count **more, size_t count)
{
	if (!*sums) {
		*sums = *more;
		*more = NULL;
	}
	for (size_t i = 0; *more && i < count; i++)
		count_add(&(*sums)[i], (*more)[i]);
}

void fields_merge(const struct schema *schema, void *sum, void *more, struct merge_scope scope)
{
	schema_for_each(schema, field) {
		void *to = field_at(field, sum), *from = field_at(field, more);
		double *values = to, *others = from;
		bool is_shared = field->fold == FOLD_SHARED && scope.same_hardware;

		if (field->name && field->type == FIELD_NUMBER)
			*values = fold(is_shared ? FOLD_MAX : field->fold, *values, *others);
		else if (field->type == FIELD_COUNTS)
			merge_counts(to, from, scope.counter_count);
		else if (field->type == FIELD_OBJECT)
			fields_merge(field->schema, to, from, scope);
		for (int i = 0; field->type == FIELD_COMPONENTS && i < COMPONENTS_MOST; i++)
			values[i] = fold(FOLD_SUM, values[i], others[i]);
	}
}

/* NOLINTEND(misc-no-recursion) */

void fields_walk(const struct schema *schema, void *item, field_visitor *visit, void *context)
{
	walk(schema, item, visit, NULL, context);
}

static void free_field(void *context UNUSED, const struct field *field, void *item)
{
	if (field->type == FIELD_TEXT || field->type == FIELD_COUNTS || field->type == FIELD_LIST)
		free(*(void **)field_at(field, item));
}

void fields_free(const struct schema *schema, void *item)
{
	walk(schema, item, NULL, free_field, NULL);
}

bool field_next_word(struct buf *word, const char **rest)
{
	if (!*rest)
		return false;
	const char *end = strchrnul(*rest, WORD_SEPARATOR);
	buf_truncate(word, 0);
	buf_add(word, *rest, end - *rest);
	*rest = *end ? end + 1 : NULL;
	return true;
}
