/* The members of sections.def that need more than their schema. */
#include "config.h"

#include "record/json/read.h"

#include "base/units.h"
#include "base/words.h"
#include "record/json/values.h"

#include <errno.h>
#include <stdlib.h>

/* Bounds what a damaged record can make the list of missing ranks cost. */
#define MOST_RANKS 50000000

/* Defines the reader of a section, which need not use its row. False if memory ran out, or `err` is
 * set. */
#define READER(name)                                                                     \
	static bool name(struct record *record UNUSED, const struct field *field UNUSED, \
			 const json_t *top UNUSED, struct error *err UNUSED)

READER(read_section)
{
	return read_field(record, field, record, top);
}

READER(skip)
{
	return true;
}

static void add_bytes(struct buf *out, const char *hex)
{
	for (; hex[0] && hex[1]; hex += 2) {
		const char digits[] = { hex[0], hex[1], '\0' };
		char byte = (char)strtol(digits, NULL, 16);
		if (byte)
			buf_putc(out, byte);
	}
}

bool read_words(struct record *record, const json_t *list, size_t first,
		void (*add)(struct buf *out, const char *word))
{
	struct buf words = { 0 };

	for (size_t i = first; i < json_array_size(list); i++) {
		const char *word = json_string_value(json_array_get(list, i));
		add(&words, word ? word : "");
		buf_putc(&words, '\0');
	}
	record->command = record->own_command =
		words.failed ? NULL : words_split(buf_text(&words), words.len);
	buf_free(&words);
	return record->command != NULL;
}

READER(read_command)
{
	const json_t *hex = json_object_get(top, "command_hex");

	return json_is_array(hex)
		       ? read_words(record, hex, 0, add_bytes)
		       : read_words(record, json_object_get(top, "command"), 0, buf_puts);
}

READER(read_started)
{
	record->started_ns = *member_text(top, "started") ? member_date(top, "started") : 0;
	return true;
}

READER(read_advice)
{
	double cpus = member_count(json_object_get(top, "advice"), "cpus");

	record->advised_cpus = cpus >= 1 ? cpus : UNMEASURED;
	return true;
}

READER(read_counters)
{
	json_t *counters = json_object_get(top, "counters"), *ordered = json_object(), *item;
	const char *name;
	size_t i;

	json_array_foreach(json_object_get(top, "events"), i, item)
		if ((name = json_string_value(item)) && json_object_get(counters, name))
			json_object_set(ordered, name, json_object_get(counters, name));
	if (json_is_object(counters) && json_object_update_missing(ordered, counters) < 0)
		return false;
	json_object_foreach(ordered, name, item) {
		struct counter *counter = field_append(field, record);
		struct count count = read_count(item);
		if (!counter)
			return false;
		*counter = (struct counter){ "", count.value, count.coverage,
					     member_flag(item, "user_only") };
		snprintf(counter->name, sizeof(counter->name), "%s", text_bytes(name));
	}
	return true;
}

/*
 * A tool that sorts members leaves lists alone. So wherever "notes" has a warning, the next one in
 * the order of "warnings" is taken instead.
 */
READER(read_notes)
{
	const json_t *reasons = json_object_get(top, "reasons"), *text, *item;
	json_t *notes = json_object_get(top, "notes"), *warnings = json_object();
	const char *name;
	size_t i;

	json_array_foreach(json_object_get(top, "warnings"), i, item)
		if (json_is_string(item) &&
		    json_is_string(json_object_get(notes, json_string_value(item))))
			json_object_set_new(warnings, json_string_value(item), json_true());
	void *next_warning = json_object_iter(warnings);
	json_object_foreach(notes, name, text) {
		bool is_warning = next_warning && json_object_get(warnings, name);
		const char *key = is_warning ? json_object_iter_key(next_warning) : name;
		int reason = place_of(member_text(reasons, key), reason_codes, REASONS);
		if (json_is_string(text))
			record_add_note(record, is_warning, text_bytes(key),
					MAX(reason, REASON_NONE), "%s",
					text_bytes(member_text(notes, key)));
		if (is_warning)
			next_warning = json_object_iter_next(warnings, next_warning);
	}
	return true;
}

/* Someone who adds tags with a script may well write numbers. */
READER(read_tags)
{
	const json_t *value;
	const char *key;

	json_object_foreach(json_object_get(top, "tags"), key, value) {
		struct quantity other =
			json_is_number(value)
				? units_printf("%.15g", json_number_value(value))
				: units_printf(json_is_true(value) ? "true" : "false");
		bool is_plain = json_is_number(value) || json_is_boolean(value);
		if ((is_plain || json_is_string(value)) &&
		    !tags_set(&record->tags, text_bytes(key),
			      is_plain ? other.text : text_bytes(json_string_value(value))))
			return false;
	}
	return true;
}

READER(read_patches)
{
	record->preload.patches.asked = json_is_object(json_object_get(top, field->name));
	return read_field(record, field, record, top);
}

READER(read_helper)
{
	const json_t *helper = json_object_get(top, "helper"), *item;
	struct preload_data *preload = &record->preload;
	size_t i;

	preload->asked = json_is_object(helper);
	preload->loaded = member_flag(helper, "loaded");
	json_array_foreach(json_object_get(helper, "modules"), i, item) {
		int module = json_is_string(item)
				     ? place_of(json_string_value(item), module_names, MODULE_COUNT)
				     : -1;
		preload->modules |= module >= 0 ? 1U << module : 0;
	}
	json_array_foreach(json_object_get(helper, "components"), i, item) {
		if (i < COMPONENTS_MOST) {
			COPY_MEMBER(preload->components[i].name, item, "name");
			COPY_MEMBER(preload->components[i].unit, item, "unit");
		}
	}
	return true;
}

/* The section's name is their kind. */
READER(read_library_calls)
{
	struct frame frame = { .kind = place_of(field->name, frame_kind_names, FRAME_KINDS) };
	struct call_tree *calls = &record->preload.calls;
	const json_t *item;
	const char *name;

	json_object_foreach(json_object_get(top, field->name), name, item) {
		frame.name = (char *)text_bytes(name);
		uint32_t id = call_tree_add(calls, 0, &frame);
		if (!id || !read_fields(record, calls->schema, call_tree_node(calls, id), item))
			return false;
	}
	return true;
}

READER(read_size)
{
	record->ranks.size = MIN(member_int(top, "size", 0), MOST_RANKS);
	return true;
}

READER(read_ranks)
{
	const json_t *item;
	size_t i;

	list_for_each(json_object_get(top, "ranks"), i, item) {
		if (member_int(item, "rank", MOST_RANKS) >= MOST_RANKS)
			continue;
		struct rank *rank = field_append(field, record);
		if (!rank || !read_fields(record, field->schema, rank, item))
			return false;
		record->ranks.size = MAX(record->ranks.size, rank->rank + 1);
	}
	return true;
}

bool keep_row(struct timeline *timeline, const struct row *row)
{
	double time = within_reason(row->value[COLUMN_TIME], LONGEST_RUN_S);
	double earliest =
		timeline->count ? timeline->rows[timeline->count - 1].value[COLUMN_TIME] : 0;

	if (!(time >= earliest))
		return true;
	timeline->limit = MAX(timeline->count + 1, TIMELINE_ROWS);
	return APPEND(timeline->rows, timeline->count, *row);
}

READER(read_timeline)
{
	const json_t *item;
	struct row row;
	size_t i;

	list_for_each(json_object_get(top, "timeline"), i, item)
		if (!read_fields(record, field->schema, &row, item) ||
		    !keep_row(&record->timeline, &row))
			return false;
	return true;
}

/* An element that is a series itself is passed over. */
static bool read_run(struct series *series, const json_t *item, struct error *err)
{
	struct record run;

	if (json_object_get(item, "runs"))
		return check_record(item, err) == 0;
	record_init(&run);
	if (read_top(&run, item, err) == 0 && APPEND(series->runs, series->count, run))
		return true;
	record_free(&run);
	return false;
}

READER(read_series)
{
	const json_t *repeat = json_object_get(top, "repeat"), *item;
	struct series *series = &record->series;
	size_t i;

	list_for_each(json_object_get(top, "runs"), i, item) {
		struct error fault = { .text = "" };
		if (read_run(series, item, &fault))
			continue;
		if (*fault.text && fault.cause == 0)
			error_set(err, 0, "run %zu of the series: %s", i + 1, fault.text);
		return false;
	}
	if (series->count > 0) {
		int count = (int)series->count;
		series->planned = member_int(repeat, "planned", count);
		series->warmups = member_int(repeat, "warmup", 0);
		series->counted = MIN(member_int(repeat, "counted", count), count);
		series->typical = MIN(member_int(repeat, "typical", 0), count - 1);
		series->stopped_by =
			MIN(member_int(repeat, "stopped_by", 0), STATUS_SIGNAL_BASE - 1);
	}
	return true;
}

int read_top(struct record *record, const json_t *top, struct error *err)
{
	static __typeof__(skip) *const readers[] = {
#define SECTION(storage, write, read, merge) read,
#include "record/sections.def"
	};

	if (check_record(top, err) < 0)
		return -1;
	*err->text = '\0';
	for (size_t i = 0; i < COUNT_OF(readers); i++)
		if (!readers[i](record, &record_schema.fields[i], top, err))
			return *err->text ? -1 : error_set(err, ENOMEM, "cannot hold the record");
	return 0;
}

static int read_into(void *record, const json_t *top, struct error *err)
{
	return read_top(record, top, err);
}

int read_record(struct record *record, const char *text, size_t len, struct error *err)
{
	return parse_and_read(text, len, 1, read_into, record, err);
}
