/* Regions, threads and libraries' calls. Their columns are the fields that have a label. */
#include "config.h"

#include "output/view/tables.h"

#include "base/quote.h"
#include "base/shorten.h"
#include "output/view/counters.h"
#include "output/view/profile_tables.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>

#define LONGEST_NAME 100
#define DEEPEST_INDENT 30

static void add_counts(struct table *table, const struct record *record, const struct count *counts,
		       bool values_only)
{
	for (size_t i = 0; i < record->counter_count; i++) {
		const char *name = record->counters[i].name;
		bool is_clock = !values_only && counter_is_clock(name);
		table_cell(table, name, count_at(counts, i).value / (is_clock ? 1e9 : 1),
			   is_clock ? units_seconds : table_count);
	}
}

static struct quantity any_number(double value)
{
	return units_printf(
		value > -1e15 && value < 1e15 && value == (double)(int64_t)value ? "%.0f" : "%.6g",
		value);
}

static void add_component(struct table *table, const struct component *component, double value)
{
	char heading[2 * COMPONENT_LABEL_SIZE + 4];

	if (value >= 0 && (same(component->unit, "s") || same(component->unit, "bytes"))) {
		table_cell(table, component->name, value,
			   same(component->unit, "s") ? units_seconds : units_bytes);
		return;
	}
	snprintf(heading, sizeof(heading), component->unit[0] ? "%s (%s)" : "%s", component->name,
		 component->unit);
	table_cell(table, heading, value, any_number);
}

static void add_figure(struct table *table, const struct field *field, const void *item,
		       unsigned features)
{
	const void *member = field_at(field, item);
	double value = field->derive              ? field->derive(item)
		       : field->type == FIELD_INT ? *(const int *)member
						  : *(const double *)member;
	bool is_hidden = field->when & ~features || (field->flags & HIDE_ZERO && !(value > 0));
	bool is_exact = field->unit == UNIT_COUNT && !(field->flags & SHOW_ROUNDED);

	table_cell(table, field->label, is_hidden ? UNMEASURED : value,
		   is_exact ? table_whole : table_format(field->unit));
}

void schema_cells(struct table *table, const struct record *record, const struct schema *schema,
		  const void *item)
{
	schema_for_each(schema, field) {
		const void *member = field_at(field, item);
		if (field->label)
			add_figure(table, field, item, record_features(record));
		else if (field->type == FIELD_COUNTS)
			add_counts(table, record, *(struct count *const *)member,
				   field->flags & VALUES_ONLY);
		for (int i = 0; field->type == FIELD_COMPONENTS && i < COMPONENTS_MOST; i++)
			add_component(table, &record->preload.components[i],
				      ((const double *)member)[i]);
	}
}

static bool add_row(struct table *table, const char *full_name, uint32_t depth, size_t longest)
{
	struct buf *name = table_row(table);
	struct buf shortened = { 0 };

	if (!name)
		return false;
	buf_add(&shortened, full_name, shorten_length(full_name, longest));
	buf_printf(name, "%*s", 2 * (int)MIN(depth, DEEPEST_INDENT), "");
	quote_visible(name, buf_text(&shortened));
	buf_free(&shortened);
	buf_puts(name, strlen(full_name) > longest ? "..." : "");
	return true;
}

/* Python has many functions of one name, such as __init__. */
bool frame_row(struct table *table, const struct frame *frame, uint32_t depth)
{
	struct buf text = { 0 };

	if (frame->kind != FRAME_PYTHON || frame->line <= 0)
		return add_row(table, frame->name, depth, LONGEST_NAME);
	describe_frame(&text, frame, LONGEST_NAME);
	bool is_added = add_row(table, buf_text(&text), depth, INT_MAX);
	buf_free(&text);
	return is_added;
}

void refusal_table(struct table *table, const struct record *record, size_t most)
{
	const struct patches *patches = &record->preload.patches;
	struct buf text = { 0 };

	for (size_t i = 0; i < MIN(patches->refused_count, most); i++) {
		const struct refusal *refusal = &patches->refused[i];
		buf_truncate(&text, 0);
		shorten(&text, refusal->name ? refusal->name : "", LONGEST_NAME);
		buf_printf(&text, " in %s: %s%s", refusal->module ? refusal->module : "?",
			   refusal->reason ? refusal->reason : "?",
			   refusal->counted ? ", so its calls are only counted" : "");
		add_row(table, buf_text(&text), 0, INT_MAX);
	}
	buf_free(&text);
}

void thread_table(struct table *table, const struct record *record, size_t most)
{
	const struct thread_use *threads = record->preload.threads;
	size_t count = record->preload.thread_count;
	double least = count ? table_threshold(&threads->cpu_s, sizeof(*threads), count, most) : 0;
	struct buf *name;

	for (size_t i = 0; i < count && table->row_count < 2 * most; i++) {
		if (threads[i].cpu_s < least || !(name = table_row(table)))
			continue;
		quote_shell(name, threads[i].name);
		schema_cells(table, record, &thread_schema, &threads[i]);
	}
}

static int by_time(const void *left, const void *right, void *calls)
{
	uint32_t a = *(const uint32_t *)left, b = *(const uint32_t *)right;
	const struct library_call *first = call_tree_node(calls, a),
				  *second = call_tree_node(calls, b);

	if (first->wall_s != second->wall_s)
		return first->wall_s < second->wall_s ? 1 : -1;
	return strcmp(call_tree_frame(calls, a)->name, call_tree_frame(calls, b)->name);
}

void library_call_table(struct table *table, const struct record *record)
{
	const struct call_tree *calls = &record->preload.calls;
	uint32_t *ids = calls->count ? calloc(calls->count, sizeof(*ids)) : NULL;

	if (!ids)
		return;
	for (uint32_t i = 0; i < calls->count; i++)
		ids[i] = i + 1;
	qsort_r(ids, calls->count, sizeof(*ids), by_time, (void *)calls);
	for (uint32_t i = 0; i < calls->count; i++)
		if (add_row(table, call_tree_frame(calls, ids[i])->name, 0, INT_MAX))
			schema_cells(table, record, calls->schema, call_tree_node(calls, ids[i]));
	free(ids);
}
