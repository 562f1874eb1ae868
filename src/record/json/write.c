/* The members of sections.def that need more than their schema. */
#include "config.h"

#include "record/json/write.h"

#include "base/calendar.h"
#include "base/quote.h"
#include "record/advice.h"
#include "record/figure.h"
#include "record/findings.h"
#include "record/json/write_fields.h"

/* Members of the record get a line each, and so do their elements. */
#define SPREAD 2

/* Defines a field_writer, which need not use its row. */
#define WRITER(name)                                                                      \
	static void name(const struct record_writer *w, const struct field *field UNUSED, \
			 const void *item UNUSED)

static void write_sections(struct json *j, const struct record *record, enum json_layout layout);

static void add_hex(struct json *j, const char *word)
{
	struct buf hex = { 0 };

	for (; *word; word++)
		buf_printf(&hex, "%02x", (unsigned char)*word);
	json_text(j, NULL, buf_text(&hex));
	buf_free(&hex);
}

WRITER(write_command)
{
	struct json *j = w->json;
	bool all_text = true;

	json_begin_array(j, "command");
	for (char *const *word = w->record->command; *word; word++) {
		json_text(j, NULL, *word);
		all_text = all_text && utf8_valid(*word);
	}
	json_end_array(j);
	if (all_text)
		return;
	/* A stray byte and the four characters of its escape look alike above, but not here. */
	json_begin_array(j, "command_hex");
	for (char *const *word = w->record->command; *word; word++)
		add_hex(j, *word);
	json_end_array(j);
}

WRITER(write_started)
{
	json_text(w->json, "started", calendar_rfc3339(w->record->started_ns).text);
}

WRITER(write_findings)
{
	struct buf text = { 0 };
	const char *code;

	if (w->layout == JSON_PART)
		return;
	json_begin_array(w->json, "findings");
	for (size_t cursor = 0; (code = next_finding(&text, w->record, &cursor));) {
		json_begin_object(w->json, NULL);
		json_text(w->json, "code", code);
		json_text(w->json, "text", buf_text(&text));
		json_end_object(w->json);
	}
	json_end_array(w->json);
	buf_free(&text);
}

WRITER(write_advice)
{
	struct advice advice = { 0 };

	if (w->layout != JSON_PART)
		advice = advice_for(w->record);
	if (advice.kind == ADVICE_NONE) {
		json_nothing(w->json, "advice");
		return;
	}
	json_begin_object(w->json, "advice");
	json_number(w->json, "memory_bytes", advice.request.memory_bytes, 0);
	json_number(w->json, "cpus", advice.cpus_per_task, 0);
	json_number(w->json, "time_s", advice.request.time_s, 0);
	json_end_object(w->json);
}

WRITER(write_tags)
{
	const struct tags *tags = &w->record->tags;

	json_begin_object(w->json, "tags");
	for (size_t i = 0; i < tags->count; i++)
		json_text(w->json, tags->list[i].key, tags->list[i].value);
	json_end_object(w->json);
}

WRITER(write_counters)
{
	const struct counter *counters = w->record->counters;
	size_t count = w->record->counter_count;
	struct json *j = w->json;

	json_begin_object(j, "counters");
	for (size_t i = 0; i < count; i++) {
		/* Even a terse record names every event, since ranks merge only if these agree. */
		j->terse &= measured(counters[i].value);
		write_count(j, &counters[i],
			    (struct count){ counters[i].value, counters[i].coverage }, false);
		j->terse = w->layout == JSON_PART;
	}
	json_end_object(j);
	if (count < 2)
		return;
	/* Their order, which a tool that sorts members would otherwise lose. */
	json_begin_array(j, "events");
	for (size_t i = 0; i < count; i++)
		json_text(j, NULL, counters[i].name);
	json_end_array(j);
}

WRITER(write_notes)
{
	const struct note *notes = w->record->notes;
	size_t count = w->record->note_count;
	struct json *j = w->json;
	bool has_reasons = false;

	json_begin_object(j, "notes");
	for (size_t i = 0; i < count; i++) {
		json_text(j, notes[i].name, notes[i].text);
		has_reasons |= notes[i].reason != REASON_NONE;
	}
	json_end_object(j);

	json_begin_array(j, "warnings");
	for (size_t i = 0; i < count; i++)
		if (notes[i].warning)
			json_text(j, NULL, notes[i].name);
	json_end_array(j);

	if (!has_reasons)
		return;
	json_begin_object(j, "reasons");
	for (size_t i = 0; i < count; i++)
		if (notes[i].reason != REASON_NONE)
			json_text(j, notes[i].name, reason_codes[notes[i].reason]);
	json_end_object(j);
}

/* A line of a log has none, as it has no timeline. */
WRITER(write_spans)
{
	if (w->record->preload.span_count > 0 && w->layout != JSON_LINE)
		write_field(w, field, w->record);
}

WRITER(write_helper)
{
	const struct preload_data *preload = &w->record->preload;
	struct json *j = w->json;

	json_begin_object(j, "helper");
	json_bool(j, "loaded", preload->loaded);
	json_begin_array(j, "modules");
	for (int module = 0; module < MODULE_COUNT; module++)
		if (preload_has(preload, module))
			json_text(j, NULL, module_names[module]);
	json_end_array(j);
	json_begin_array(j, "components");
	for (int i = 0; i < COMPONENTS_MOST; i++) {
		if (!preload->components[i].name[0])
			continue;
		json_begin_object(j, NULL);
		json_text(j, "name", preload->components[i].name);
		json_text(j, "unit", preload->components[i].unit);
		json_end_object(j);
	}
	json_end_array(j);
	json_end_object(j);
}

/* Those whose kind is the section's name. */
WRITER(write_library_calls)
{
	const struct call_tree *calls = &w->record->preload.calls;

	json_begin_object(w->json, field->name);
	for (uint32_t id = 1; id <= calls->count; id++) {
		const struct frame *frame = call_tree_frame(calls, id);
		if (!same(frame_kind_names[frame->kind], field->name))
			continue;
		json_begin_object(w->json, frame->name);
		write_fields(w, calls->schema, call_tree_node(calls, id));
		json_end_object(w->json);
	}
	json_end_object(w->json);
}

static void add_spread(struct json *j, const char *name, struct spread spread, int decimals)
{
	if (!measured(spread.mean)) {
		json_nothing(j, name);
		return;
	}
	json_begin_object(j, name);
	json_number(j, "min", spread.min, decimals);
	json_number(j, "mean", spread.mean, MAX(decimals, 2));
	json_number(j, "max", spread.max, decimals);
	json_number(j, "stddev", spread.stddev, MAX(decimals, 2));
	json_whole(j, "min_rank", spread.min_rank);
	json_whole(j, "max_rank", spread.max_rank);
	json_number(j, "imbalance", spread.max / spread.mean, 4);
	json_end_object(j);
}

static void add_summary_of_ranks(struct json *j, const struct ranks *ranks)
{
	json_begin_object(j, "summary");
	for (int id = 0; id < METRIC_COUNT; id++)
		add_spread(j, metric_info[id].name, ranks_spread(ranks, id),
			   unit_decimals(metric_info[id].unit));
	add_spread(j, "mpi_percent", ranks_spread(ranks, FIGURE_MPI_PERCENT), 2);
	add_spread(j, "compute_s", ranks_spread(ranks, FIGURE_COMPUTE),
		   unit_decimals(UNIT_SECONDS));
	json_end_object(j);
}

static void add_missing(struct json *j, const struct ranks *ranks)
{
	size_t cursor = 0;

	json_begin_array(j, "missing_ranks");
	for (int rank = 0, count; (count = ranks_next_gap(ranks, &cursor, &rank)) > 0;)
		while (count-- > 0)
			json_whole(j, NULL, rank++);
	json_end_array(j);
}

static void add_summary_of_runs(struct json *j, const struct record *record)
{
	json_begin_object(j, "summary");
	for (size_t i = 0; i < figure_count(record); i++) {
		struct figure figure = figure_at(record, i);
		struct statistics all = series_statistics(record, figure.name);
		int decimals = unit_decimals(figure.unit);
		if (all.count == 0) {
			json_nothing(j, figure.name);
			continue;
		}
		json_begin_object(j, figure.name);
		json_number(j, "min", all.min, decimals);
		json_number(j, "median", all.median, decimals);
		json_number(j, "mean", all.mean, MAX(decimals, 2));
		json_number(j, "max", all.max, decimals);
		json_number(j, "stddev", all.stddev, MAX(decimals, 2));
		json_end_object(j);
	}
	json_end_object(j);
}

WRITER(write_size)
{
	json_whole(w->json, "size", w->record->ranks.size);
}

/* Also writes "summary" and "missing_ranks". A partial record has none of the three. */
WRITER(write_nodes)
{
	if (w->layout == JSON_PART)
		return;
	if (w->record->series.count == 0)
		add_summary_of_ranks(w->json, &w->record->ranks);
	add_missing(w->json, &w->record->ranks);
	write_field(w, field, item);
}

WRITER(write_timeline)
{
	if (w->layout != JSON_LINE)
		write_field(w, field, item);
}

WRITER(write_series)
{
	const struct series *series = &w->record->series;
	struct json *j = w->json;

	if (series->count == 0)
		return;
	json_begin_object(j, "repeat");
	json_whole(j, "planned", series->planned);
	json_whole(j, "warmup", series->warmups);
	json_whole(j, "counted", (int64_t)series->counted);
	json_whole(j, "typical", (int64_t)series->typical);
	json_number(j, "stopped_by", series->stopped_by ? series->stopped_by : UNMEASURED, 0);
	json_end_object(j);
	if (w->layout != JSON_PART)
		add_summary_of_runs(j, w->record);
	json_begin_array(j, "runs");
	for (size_t i = 0; i < series->count; i++) {
		write_sections(j, &series->runs[i], w->layout);
		json_end_object(j);
	}
	json_end_array(j);
}

/* Leaves the record's object open. */
static void write_sections(struct json *j, const struct record *record, enum json_layout layout)
{
	static field_writer *const writers[] = {
#define SECTION(storage, write, read, merge) write,
#include "record/sections.def"
	};
	const struct record_writer w = { j, record, record_features(record), layout };

	json_begin_object(j, NULL);
	json_whole(j, "format", RECORD_FORMAT);
	json_text(j, "timem", PACKAGE_VERSION);
	for (size_t i = 0; i < COUNT_OF(writers); i++)
		if (!(record_schema.fields[i].when & ~w.features))
			writers[i](&w, &record_schema.fields[i], record);
}

struct json record_json_begin(struct buf *out, const struct record *record, enum json_layout layout)
{
	struct json j = { .out = out,
			  .spread = layout == JSON_DOCUMENT ? SPREAD : 0,
			  .terse = layout == JSON_PART };

	write_sections(&j, record, layout);
	return j;
}

void record_json(struct buf *out, const struct record *record, enum json_layout layout)
{
	struct json j = record_json_begin(out, record, layout);
	json_end_object(&j);
}
