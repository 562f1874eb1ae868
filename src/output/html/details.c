#include "config.h"

#include "output/html/parts.h"

#include "output/html/html.h"
#include "output/html/html_table.h"
#include "output/view/attributes.h"
#include "output/view/counters.h"
#include "output/view/kernel_tables.h"
#include "output/view/resampled_timeline.h"
#include "output/view/tables.h"
#include "record/figure.h"

#include <stdlib.h>

#define MOST_PROGRAMS 25
#define MOST_PROCESSES 25
#define MOST_REGIONS 200
#define MOST_THREADS 64
#define MOST_GPUS 32
#define MOST_KERNELS 100

static void add_table(struct buf *out, const char *heading, struct table *table,
		      const struct html_table_style *style)
{
	if (table->row_count > 0)
		html_heading(out, heading);
	html_table(out, table, style);
}

static struct quantity celsius(double value)
{
	return units_printf("%.0f °C", value);
}

static void add_gpus(struct buf *out, const struct record *record)
{
	static const struct {
		enum gpu_figure id;
		char heading[12];
	} columns[] = {
		{ FIGURE_MEAN_BUSY, "busy" },          { FIGURE_MEAN_POWER, "mean power" },
		{ FIGURE_PEAK_POWER, "peak power" },   { FIGURE_ENERGY, "energy" },
		{ FIGURE_PEAK_MEMORY, "peak memory" }, { FIGURE_JOB_PEAK_MEMORY, "this job's" },
		{ FIGURE_TOTAL_MEMORY, "installed" },  { FIGURE_PEAK_TEMPERATURE, "hottest" },
	};
	bool *chosen = record->gpu_count ? calloc(record->gpu_count, sizeof(*chosen)) : NULL;
	struct table table = { 0 };
	struct buf *name;

	if (!chosen)
		return;
	choose_greatest(chosen, &record->gpus->figure[FIGURE_ENERGY], sizeof(*record->gpus),
			record->gpu_count, MOST_GPUS);
	for (size_t i = 0; i < record->gpu_count; i++) {
		const struct gpu *gpu = &record->gpus[i];
		if (!chosen[i] || !(name = table_row(&table)))
			continue;
		buf_printf(name, "%zu: %s", i, gpu->name);
		if (record->ranks.node_count > 1)
			buf_printf(name, " on %s", gpu->host);
		for (size_t k = 0; k < COUNT_OF(columns); k++) {
			enum unit unit = gpu_figure_info[columns[k].id].unit;
			double value = gpu->figure[columns[k].id];
			table_cell(&table, columns[k].heading,
				   unit == UNIT_CELSIUS ? value : plausible(value),
				   unit == UNIT_CELSIUS ? celsius : table_format(unit));
		}
	}
	free(chosen);
	add_table(out, "GPUs", &table,
		  &(struct html_table_style){
			  .names = "GPU", .bars = "energy", .count = record->gpu_count });
}

static void add_heaps(struct table *table, const struct preload_data *preload)
{
	struct buf *name;

	for (int kind = 0; kind < HEAP_KINDS; kind++) {
		const struct heap_use *use =
			kind == HEAP_HOST ? &preload->heap : &preload->device_heap;
		if (!(use->allocations > 0) || !(name = table_row(table)))
			continue;
		buf_puts(name, kind == HEAP_HOST ? "host" : "GPU");
		table_cell(table, "peak of one process", use->peak_bytes, units_bytes);
		table_cell(table, "allocations", use->allocations, table_count);
		table_cell(table, "allocated in all", use->allocated_bytes, units_bytes);
	}
}

static void add_preload(struct buf *out, const struct record *record)
{
	const struct preload_data *preload = &record->preload;
	struct table table = { 0 };

	region_table(&table, record, false, MOST_REGIONS);
	add_table(out, "Regions", &table,
		  &(struct html_table_style){ .names = "region",
					      .bars = "wall",
					      .fixed = true,
					      .count = preload->regions.count });
	if (regions_have_calls(&preload->regions)) {
		size_t count = region_table(&table, record, true, MOST_REGIONS);
		add_table(out, "Regions by self time", &table,
			  &(struct html_table_style){
				  .names = "region", .bars = "self", .count = count });
	}
	refusal_table(&table, record, MOST_REGIONS);
	add_table(out, "Functions that are not timed", &table,
		  &(struct html_table_style){ .names = "function",
					      .fixed = true,
					      .count = preload->patches.refused_count });
	thread_table(&table, record, MOST_THREADS);
	add_table(out, "Threads", &table,
		  &(struct html_table_style){
			  .names = "thread", .bars = "cpu", .count = preload->thread_count });
	add_heaps(&table, preload);
	add_table(out, "Heap", &table,
		  &(struct html_table_style){ .names = "heap", .fixed = true });
	library_call_table(&table, record);
	add_table(out, "Calls of libraries", &table,
		  &(struct html_table_style){ .names = "function", .bars = "wall" });
}

static void add_kernels(struct buf *out, const struct record *record)
{
	struct html_table_style style = { .names = "kernel", .bars = "device time", .fixed = true };
	struct table table = { 0 };

	style.count = kernels_table(&table, record, MOST_KERNELS);
	add_table(out, "Kernels", &table, &style);
	style.names = "copy";
	style.count = copies_table(&table, record, MOST_KERNELS);
	add_table(out, "Copies", &table, &style);
	style = (struct html_table_style){ .names = "device", .bars = "in kernels" };
	style.count = kernel_devices_table(&table, record, MOST_GPUS);
	add_table(out, "Kernels and copies by device", &table, &style);
}

/* Ends a row with a figure and the words on it; those on an unmeasured one are the reason. */
static void add_figure(struct buf *out, const char *figure, const char *meaning,
		       const struct note *note)
{
	if (figure)
		buf_printf(out, "<td>%s</td>", figure);
	else
		buf_puts(out, "<td class=\"absent\">not measured</td>");
	buf_puts(out, "<td class=\"words\">");
	html_text(out, meaning);
	if (note) {
		buf_puts(out, "<em>");
		html_text(out, note->text);
		buf_puts(out, "</em>");
	}
	buf_puts(out, "</td></tr>\n");
}

static void add_counters(struct buf *out, const struct record *record)
{
	bool has_any = false;

	/* Events that were asked for have a note at the top if they are missing. */
	for (size_t i = 0; i < record->counter_count; i++)
		has_any |= measured(record->counters[i].value);
	if (!has_any)
		return;
	html_heading(out, "Counters");
	html_table_begin(out, "event", "<th>count</th><th class=\"words\">remarks</th>");
	for (size_t i = 0; i < record->counter_count; i++) {
		const struct counter *counter = &record->counters[i];
		bool counted = isfinite(counter->value);
		struct buf details = { 0 };
		if (counted)
			counter_details(&details, record, counter, counter);
		html_table_row(out, counter->name);
		add_figure(out, counted ? counter_figure(counter).text : NULL, buf_text(&details),
			   record_find_note(record, counter->name));
		buf_free(&details);
	}
	html_table_end(out);
}

static void add_metrics(struct buf *out, const struct record *record)
{
	html_heading(out, "All metrics");
	if (record->series.counted > 1)
		html_remark(out, "The medians of the runs.");
	html_table_begin(out, "metric", "<th>value</th><th class=\"words\">meaning</th>");
	for (int id = 0; id < METRIC_COUNT; id++) {
		const struct metric_info *info = &metric_info[id];
		double value = plausible(record->metrics[id]);
		html_table_row(out, info->name);
		add_figure(out, measured(value) ? html_figure(value, info->unit).text : NULL,
			   info->description, record_find_note(record, info->name));
	}
	html_table_end(out);
}

static void add_attributes(struct buf *out, const struct record *record)
{
	struct buf name = { 0 }, value = { 0 };
	bool has_begun = false;

	for (size_t cursor = 0; next_attribute(&name, record, &cursor);) {
		const char *key = after_prefix(name.data, TAG_PREFIX);
		attribute_value(&value, record, name.data);
		/* Each tag has a row of its own. */
		if ((value.len == 0 && !key) || same(name.data, "tags"))
			continue;
		if (!has_begun) {
			html_heading(out, "Job, context and tags");
			html_table_begin(out, "name", "<th class=\"words\">value</th>");
		}
		has_begun = true;
		html_table_words(out, name.data, buf_text(&value));
	}
	if (has_begun)
		html_table_end(out);
	buf_free(&name);
	buf_free(&value);
}

static int by_name(const void *left, const void *right)
{
	return strcmp(((const struct note *)left)->name, ((const struct note *)right)->name);
}

/* By their names, since a tool that rewrites a record need not keep their order. */
static void add_other_notes(struct buf *out, const struct record *record)
{
	struct note *notes = calloc(record->note_count + 1, sizeof(*notes));
	size_t count = 0;

	out->failed |= !notes;
	for (size_t i = 0; notes && i < record->note_count; i++)
		if (figure_find(record, record->notes[i].name) < 0)
			notes[count++] = record->notes[i];
	if (count > 0) {
		qsort(notes, count, sizeof(*notes), by_name);
		html_heading(out, "Notes");
		html_table_begin(out, "subject", "<th class=\"words\">note</th>");
		for (size_t i = 0; i < count; i++)
			html_table_words(out, notes[i].name, notes[i].text);
		html_table_end(out);
	}
	free(notes);
}

void part_details(struct buf *out, const struct record *record)
{
	struct table table = { 0 };

	if (record->costs.program_count > 1 || record->costs.process_count > 1)
		programs_table(&table, record, MOST_PROGRAMS);
	add_table(out, "Programs", &table,
		  &(struct html_table_style){ .names = "program", .bars = "cpu" });
	processes_table(&table, record, MOST_PROCESSES);
	add_table(out, "Processes", &table,
		  &(struct html_table_style){ .names = "process", .bars = "cpu" });
	add_gpus(out, record);
	add_kernels(out, record);
	add_preload(out, record);
	add_counters(out, record);
	add_attributes(out, record);
	add_metrics(out, record);
	add_other_notes(out, record);
}
