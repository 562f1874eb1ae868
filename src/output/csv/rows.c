#include "config.h"

#include "output/csv/rows.h"

#include "base/quote.h"
#include "output/csv/csv.h"
#include "record/profile_sum.h"

#include <stdlib.h>

/* Of the run, before those of the element. The attributes follow at the end. */
#define FIRST_COLUMNS "run,run_command,run_started"

/* The first record decides on the columns of events and of tags. */
struct rows_state {
	size_t runs;
	struct buf attributes; /* their names, as in the header */
	struct buf events;     /* names, each with its NUL */
	struct buf components; /* likewise */
};

/* One walk gives the header, while `record` is NULL, and the rows. */
struct cells {
	struct buf *out;
	const struct rows_state *state;
	const struct record *record;
};

/* The functions are no list of the record's: they follow from its profile. */
static const struct field functions = { "functions", .schema = &function_spread_schema };

const struct field *rows_find(const char *name)
{
	static const char *const kinds[] = { "ranks",   "nodes",   "processes",
					     "regions", "kernels", "copies" };

	for (size_t i = 0; i < COUNT_OF(kinds); i++)
		schema_for_each(&record_schema, field)
			if (same(name, kinds[i]) && same(name, field->name))
				return field;
	return same(name, functions.name) ? &functions : NULL;
}

static size_t count_of_run(const struct field *list, const struct record *run)
{
	if (list == &functions)
		return run->profile.tree.frame_count;
	return list->type == FIELD_TREE ? ((const struct call_tree *)field_at(list, run))->count
					: *field_count(list, run);
}

size_t rows_count(const struct field *list, const struct record *record)
{
	size_t count = 0;

	for (size_t i = 0; i < record_run_count(record); i++)
		count += count_of_run(list, &record_runs(record)[i]);
	return count;
}

static void add_words(struct buf *out, const char *words)
{
	struct buf line = { 0 }, word = { 0 };

	while (field_next_word(&word, &words)) {
		buf_puts(&line, line.len > 0 ? " " : "");
		quote_shell(&line, buf_text(&word));
	}
	buf_free(&word);
	csv_text(out, buf_text(&line));
	buf_free(&line);
}

static void add_value(const struct cells *cells, const struct field *field, const void *item)
{
	const void *member = field_at(field, item);
	struct buf *out = cells->out;

	if (field->when & ~record_features(cells->record))
		return;
	if (field->flags & IS_BOOLEAN || field->type == FIELD_FLAG)
		buf_puts(out, (field->derive ? field->derive(item) != 0 : *(const bool *)member)
				      ? "true"
				      : "false");
	else if (field->derive || field->type == FIELD_NUMBER)
		csv_number(out, field->derive ? field->derive(item) : *(const double *)member,
			   field_decimals(field));
	else if (field->type == FIELD_INT &&
		 !(field->flags & IS_NULLABLE && *(const int *)member == field->absent))
		buf_printf(out, "%d", *(const int *)member);
	else if (field->type == FIELD_CHOICE && field->choices[*(const unsigned *)member])
		buf_puts(out, field->choices[*(const unsigned *)member]);
	else if (field->type == FIELD_NAME)
		csv_text(out, member);
	else if (field->type == FIELD_TEXT && *(char *const *)member)
		(field->flags & ARE_WORDS ? add_words : csv_text)(out, *(char *const *)member);
}

/* A region's or a rank's count of an event, or its value of a component. */
static void add_named(const struct cells *cells, const struct field *field, const void *item,
		      const char *name)
{
	const struct record *record = cells->record;
	const struct counter *counter = record_find_counter(record, name);

	if (field->type == FIELD_COUNTS && counter)
		csv_number(cells->out,
			   count_at(*(struct count **)field_at(field, item),
				    counter - record->counters)
				   .value,
			   0);
	for (int i = 0; field->type == FIELD_COMPONENTS && i < COMPONENTS_MOST; i++) {
		double value = ((const double *)field_at(field, item))[i];
		if (same(record->preload.components[i].name, name) && isfinite(value))
			buf_printf(cells->out, "%.15g", value);
	}
}

/* NOLINTBEGIN(misc-no-recursion): no deeper than the schemas nest */

/* `item` is NULL for the header, and for an object that the record lacks. */
static void add_cells(const struct cells *cells, const struct schema *schema, const void *item,
		      const char *prefix)
{
	schema_for_each(schema, field) {
		const struct buf *names = field->type == FIELD_COUNTS ? &cells->state->events
					  : field->type == FIELD_COMPONENTS
						  ? &cells->state->components
						  : NULL;
		/* What one rank saw of its node is only of use in the rows of the nodes. */
		if (!field->name || field->type == FIELD_LIST ||
		    field->schema == &node_memory_schema)
			continue;
		if (field->type == FIELD_OBJECT) {
			bool is_there = item && !((field->when | field->null_unless) &
						  ~record_features(cells->record));
			add_cells(cells, field->schema, is_there ? field_at(field, item) : NULL,
				  field->schema == &metrics_schema ? "" : field->name);
		} else if (!names) {
			buf_putc(cells->out, ',');
			if (!cells->record)
				buf_printf(cells->out, "%s%s%s", prefix, *prefix ? "_" : "",
					   field->name);
			else if (item)
				add_value(cells, field, item);
		}
		for (size_t at = 0; names && at < names->len; at += strlen(names->data + at) + 1) {
			buf_putc(cells->out, ',');
			if (!cells->record)
				csv_text(cells->out, names->data + at);
			else if (item)
				add_named(cells, field, item, names->data + at);
		}
	}
}

/* NOLINTEND(misc-no-recursion) */

static void add_header(struct output *output, const struct record *first)
{
	const struct field *list = output->options->rows;
	struct rows_state *state = output->state;

	for (size_t i = 0; i < first->counter_count; i++)
		buf_add(&state->events, first->counters[i].name,
			strlen(first->counters[i].name) + 1);
	for (const struct component *component = first->preload.components;
	     component < first->preload.components + COMPONENTS_MOST; component++)
		if (component->name[0])
			buf_add(&state->components, component->name, strlen(component->name) + 1);
	csv_attribute_names(&state->attributes, first);
	buf_puts(&output->text, FIRST_COLUMNS);
	buf_puts(&output->text, list->type == FIELD_TREE ? ",name,path,depth,kind" : "");
	buf_puts(&output->text,
		 list == &functions ? ",name,kind,module,file,line,self_s,total_s,wait_s" : "");
	add_cells(&(struct cells){ &output->text, state, NULL }, list->schema, NULL, "");
	buf_printf(&output->text, "%s\n", buf_text(&state->attributes));
}

/* The rows of one run. */
struct run_rows {
	struct cells cells;
	const struct schema *schema;
	struct buf start, end; /* the cells that they all have */
};

static void add_frame(void *context, const struct call_node *node, const struct frame *frame,
		      const char *path)
{
	struct run_rows *rows = context;
	struct buf *out = rows->cells.out;

	buf_printf(out, "%s,", buf_text(&rows->start));
	csv_text(out, frame->name);
	buf_putc(out, ',');
	csv_text(out, path);
	buf_printf(out, ",%u,%s", node->depth, frame_kind_names[frame->kind]);
	add_cells(&rows->cells, rows->schema, node, "");
	buf_printf(out, ",%s\n", buf_text(&rows->end));
}

static void add_functions(const struct run_rows *rows, const struct profile *profile)
{
	struct buf *out = rows->cells.out;
	size_t count;
	struct profile_function *list = profile_functions(&profile->tree, &count);

	out->failed |= !list;
	for (size_t i = 0; list && i < count; i++) {
		const struct frame *frame = list[i].frame;
		const char *texts[] = { frame->name, frame_kind_names[frame->kind], frame->module,
					frame->file };
		const double numbers[] = { frame->line > 0 ? frame->line : UNMEASURED,
					   list[i].self_s, list[i].total_s, list[i].wait_s };
		struct function_spread spread = profile_spread(profile, frame);
		buf_puts(out, buf_text(&rows->start));
		for (size_t k = 0; k < COUNT_OF(texts); k++) {
			buf_putc(out, ',');
			csv_text(out, texts[k] ? texts[k] : "");
		}
		for (size_t k = 0; k < COUNT_OF(numbers); k++) {
			buf_putc(out, ',');
			csv_number(out, numbers[k], unit_decimals(UNIT_SECONDS));
		}
		add_cells(&rows->cells, rows->schema, &spread, "");
		buf_printf(out, ",%s\n", buf_text(&rows->end));
	}
	free(list);
}

static void add_run(struct output *output, const struct record *run)
{
	const struct field *list = output->options->rows;
	struct rows_state *state = output->state;
	struct run_rows rows = { .cells = { &output->text, state, run }, .schema = list->schema };

	buf_printf(&rows.start, "%zu,", ++state->runs);
	csv_cells(&rows.start, "command,started", run);
	csv_cells(&rows.end, buf_text(&state->attributes) + (state->attributes.len > 0), run);
	if (list->type == FIELD_TREE && !call_tree_walk(field_at(list, run), add_frame, &rows))
		output->text.failed = true;
	if (list == &functions)
		add_functions(&rows, &run->profile);
	for (size_t i = 0; list->type == FIELD_LIST && i < *field_count(list, run); i++) {
		buf_puts(&output->text, buf_text(&rows.start));
		add_cells(&rows.cells, list->schema, field_element(list, run, i), "");
		buf_printf(&output->text, ",%s\n", buf_text(&rows.end));
	}
	output->text.failed |= rows.start.failed || rows.end.failed || state->attributes.failed;
	buf_free(&rows.start);
	buf_free(&rows.end);
}

static void add_record(struct output *output, const struct record *record)
{
	struct rows_state *state = output->state;

	if (state->runs == 0)
		add_header(output, record);
	for (size_t i = 0; i < record_run_count(record); i++)
		add_run(output, &record_runs(record)[i]);
}

static void end_records(struct output *output)
{
	struct rows_state *state = output->state;

	buf_free(&state->attributes);
	buf_free(&state->events);
	buf_free(&state->components);
}

static void write_record(struct output *output, const struct record *record)
{
	struct rows_state state = { 0 };

	output->state = &state;
	add_record(output, record);
	end_records(output);
	output->state = NULL;
}

const struct output_format rows_output = {
	.write = write_record,
	.state_size = sizeof(struct rows_state),
	.add = add_record,
	.end = end_records,
};
