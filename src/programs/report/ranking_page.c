#include "config.h"

#include "programs/report/ranking.h"

#include "base/shorten.h"
#include "output/html/html.h"
#include "output/html/html_table.h"
#include "output/html/parts.h"
#include "output/html/spans.h"
#include "output/view/resampled_timeline.h"
#include "programs/report/label.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>

/* A browser sorts this many rows quickly. Of more, the page has the highest of each column. */
#define MOST_ROWS 2000
#define MOST_OF_COLUMN 200
#define LONGEST_TIP 600
#define LONGEST_BAR_LABEL 24
#define MOST_TICKS 10
#define SHORTEST_AXIS_S 1e-5

struct page_layout {
	const struct ranking *ranking;
	const struct record_index *index;
	enum metric columns[METRIC_COUNT];
	size_t column_count;
	double end_s; /* of the last run, from the start of the first */
};

static double start_of(const struct page_layout *layout, const struct index_entry *entry)
{
	return plausible_seconds(ranking_start_s(layout->ranking, entry));
}

static double end_of(const struct page_layout *layout, const struct index_entry *entry)
{
	return plausible_seconds(ranking_end_s(layout->ranking, entry));
}

static struct page_layout layout_of(const struct ranking *ranking)
{
	const struct record_index *index = &ranking->index;
	struct page_layout layout = { .ranking = ranking, .index = index };

	for (int id = 0; id < METRIC_COUNT; id++)
		if (id == METRIC_WALL || id == METRIC_CPU || id == (int)ranking_memory(ranking) ||
		    id == METRIC_READ || id == METRIC_WRITTEN || id == METRIC_GPU_ENERGY ||
		    id == (int)index->sorted_by)
			layout.columns[layout.column_count++] = id;
	for (size_t i = 0; i < index->count; i++)
		layout.end_s = fold(FOLD_MAX, layout.end_s, end_of(&layout, &index->entries[i]));
	return layout;
}

static void add_total(struct buf *out, const struct record_index *index, enum metric metric,
		      const char *label, const char *meaning)
{
	if (measured(index->totals[metric]))
		html_tile(out, label,
			  html_figure(index->totals[metric], metric_info[metric].unit).text,
			  UNMEASURED, "%s", meaning);
}

static void add_note(void *out, const char *text)
{
	html_notice(out, TONE_WARNING, "Note", text);
}

static void add_summary(void *out, const char *label, const char *text)
{
	char capitalized[16];

	snprintf(capitalized, sizeof(capitalized), "%c%s", toupper((unsigned char)*label),
		 label + 1);
	if (same(label, "spread") || same(label, "parallel") || same(label, "alone"))
		html_remark(out, "%s: %s.", capitalized, text);
	else
		html_notice(out, same(label, "advice") ? TONE_HINT : TONE_WARNING, capitalized,
			    text);
}

static void add_notices(struct buf *out, const struct page_layout *layout)
{
	const struct record_index *index = layout->index;
	size_t incomplete = layout->ranking->incomplete_jobs;
	struct buf text = { 0 };

	buf_printf(&text, "%zu of %zu",
		   index->failures ? index->failures
		   : incomplete    ? incomplete
				   : index->count,
		   index->count);
	if (index->failures > 0)
		html_notice(out, TONE_BAD, "Failed", buf_text(&text));
	else if (incomplete > 0)
		html_notice(out, TONE_WARNING, "Incomplete", buf_text(&text));
	else
		html_notice(out, TONE_GOOD, "Succeeded", buf_text(&text));
	buf_free(&text);

	ranking_note_coverage(layout->ranking, add_note, out);
	for (size_t i = 0; i < layout->column_count; i++)
		if (measured(index->totals[layout->columns[i]]))
			ranking_note_unmeasured(layout->ranking, layout->columns[i], add_note, out);
}

static void add_headline(struct buf *out, const struct page_layout *layout)
{
	const struct record_index *index = layout->index;
	double elapsed_s = ranking_elapsed_s(layout->ranking);
	enum metric memory = ranking_memory(layout->ranking);
	struct buf text = { 0 };

	buf_printf(&text, "%zu %s", index->count, index->count == 1 ? "run" : "runs");
	html_begin(out, buf_text(&text));
	buf_printf(out, "<header><p><b>timem</b></p>\n<h1>%s</h1></header>\n", buf_text(&text));
	buf_free(&text);
	add_notices(out, layout);

	buf_puts(out, "<dl class=\"tiles\">\n");
	if (elapsed_s > 0)
		html_tile(out, "Elapsed", html_figure(elapsed_s, UNIT_SECONDS).text, UNMEASURED,
			  "first start to last end");
	add_total(out, index, METRIC_WALL, "Wall time", "of all runs together");
	add_total(out, index, METRIC_CPU, "CPU time", "of all runs together");
	add_total(out, index, memory, "Peak memory",
		  memory == METRIC_MAX_RSS ? "of the largest process" : "of the largest run");
	add_total(out, index, METRIC_WRITTEN, "Written", "by all runs together");
	buf_puts(out, "</dl>\n");
	sweep_summarize(&layout->ranking->sweep, index, memory, add_summary, out);
	parallelism_summarize(layout->ranking, add_summary, out);
}

static void add_failures(struct buf *out, const struct ranking *ranking)
{
	struct buf name = { 0 };

	html_heading(out, "Failures");
	if (ranking->index.failures > MOST_ROWS)
		html_remark(out, "The first %d of %zu:", MOST_ROWS, ranking->index.failures);
	html_table_begin(out, "run", "<th class=\"words\">cause</th>");
	for (size_t i = 0, count = 0; i < ranking->index.count && count < MOST_ROWS; i++) {
		if (!ranking_failure(ranking, i))
			continue;
		buf_truncate(&name, 0);
		ranking_add_name(&name, ranking, i);
		html_table_words(out, buf_text(&name), ranking_failure(ranking, i));
		count++;
	}
	html_table_end(out);
	buf_free(&name);
}

static void add_groups(struct buf *out, const struct ranking *ranking)
{
	struct table table = { 0 };

	out->failed |= !sweep_groups_table(&table, &ranking->sweep, &ranking->index,
					   ranking_memory(ranking));
	html_heading(out, "Groups");
	html_table(out, &table,
		   &(struct html_table_style){ .names = "group", .bars = "median wall" });
}

/* Each run's CPU time is spread evenly over it, since its timeline is not at hand. */
static void add_load(const struct stack *stack, const struct page_layout *layout)
{
	double running[CHART_SLOTS] = { 0 }, busy[CHART_SLOTS] = { 0 };
	double width = layout->end_s / CHART_SLOTS;

	for (size_t i = 0; i < layout->index->count; i++) {
		const struct index_entry *entry = &layout->index->entries[i];
		double from = start_of(layout, entry) / width, to = end_of(layout, entry) / width;
		double cores = plausible(entry->metrics[METRIC_CPU] / entry->metrics[METRIC_WALL]);
		if (!(from < to))
			continue;
		for (int slot = (int)from; slot < CHART_SLOTS && slot < to; slot++) {
			double share = MIN(to, slot + 1) - MAX(from, slot);
			running[slot] += share;
			busy[slot] = fold(FOLD_SUM, busy[slot], share * cores);
		}
	}
	struct chart chart = {
		.title = "Load",
		.fractions = true,
		.curves = {
			{ "runs at a time", COLOUR_GREY, CURVE_FAINT, running, sizeof(double), NULL },
			{ "cores busy", COLOUR_BLUE, CURVE_AREA, busy, sizeof(double), NULL },
		},
	};
	chart_draw(stack, &chart);
}

/* A bar has room for one word of a long command. The last word of its label is usually a file. */
static void add_bar_label(struct buf *out, const char *label)
{
	size_t end = strlen(label), start = 0;

	if (end > LONGEST_BAR_LABEL || strstr(label, " ...")) {
		end -= has_suffix(label, " ...") ? strlen(" ...") : 0;
		for (start = end; start > 0 && !strchr(" /", label[start - 1]);)
			start--;
	}
	buf_add(out, label + start, end - start);
}

static void add_spans(const struct stack *stack, const struct page_layout *layout)
{
	struct spans spans = { 0 };

	for (size_t i = 0; i < layout->index->count; i++) {
		const struct index_entry *entry = &layout->index->entries[i];
		struct bar *bar = spans_add(&spans, start_of(layout, entry), end_of(layout, entry));
		if (!bar)
			continue;
		bar->colour = entry->status ? COLOUR_RED : COLOUR_BLUE;
		label_add(&bar->tip, layout->ranking->commands, layout->index->count, i);
		add_bar_label(&bar->label, buf_text(&bar->tip));
		if (layout->ranking->names.list[entry->number].traits[1])
			row_names_describe(&bar->label, &layout->ranking->names, entry->number);
		row_names_describe(&bar->tip, &layout->ranking->names, entry->number);
		buf_printf(&bar->tip, ": %s; exit status %d",
			   units_seconds(layout->ranking->coverage[entry->number].length_s).text,
			   entry->status);
	}
	chart_begin(stack, "Runs");
	if (layout->index->failures > 0) {
		chart_key(stack, COLOUR_BLUE, "succeeded");
		chart_key(stack, COLOUR_RED, "failed");
	}
	spans_draw(&spans, stack, "When each run took place");
}

static void add_history(struct buf *out, const struct page_layout *layout)
{
	struct stack stack = { .out = out,
			       .axis = axis_to(layout->end_s, UNIT_SECONDS, MOST_TICKS,
					       SHORTEST_AXIS_S) };

	html_heading(out, "Over time");
	for (int slot = 1; slot <= CHART_SLOTS; slot++) {
		double end_s = layout->end_s * slot / CHART_SLOTS;
		stack_slot(&stack, end_s, "at %s", units_seconds(end_s).text);
	}
	stack_begin(&stack, "Charts over time");
	add_load(&stack, layout);
	if (layout->index->count <= MOST_ROWS)
		add_spans(&stack, layout);
	stack_end(&stack);
}

static void choose_rows(bool *chosen, const struct page_layout *layout)
{
	const struct record_index *index = layout->index;
	size_t failures = 0;

	for (size_t i = 0; i < index->count; i++)
		chosen[i] = (index->entries[i].status != 0 && failures++ < MOST_OF_COLUMN) ||
			    i < MOST_OF_COLUMN || index->count <= MOST_ROWS;
	for (size_t i = 0; i < layout->column_count && index->count > MOST_ROWS; i++)
		if (!(index->totals[layout->columns[i]] == 0))
			choose_greatest(chosen, &index->entries->metrics[layout->columns[i]],
					sizeof(*index->entries), index->count, MOST_OF_COLUMN);
}

/* Adds the cells of `entry`, or of the totals if it is NULL. */
static void add_cells(struct table *table, const struct page_layout *layout,
		      const struct index_entry *entry)
{
	const double *metrics = entry ? entry->metrics : layout->index->totals;

	table_cell(table, "start", entry ? start_of(layout, entry) : UNMEASURED, units_seconds);
	table_cell(table, "status", entry && layout->index->failures ? entry->status : UNMEASURED,
		   table_whole);
	table_cell(table, "missing ranks",
		   entry ? ranking_missing_ranks(layout->ranking, entry) : UNMEASURED, table_whole);
	for (size_t i = 0; i < layout->column_count; i++) {
		const struct metric_info *info = &metric_info[layout->columns[i]];
		table_cell(table, info->label, plausible(metrics[layout->columns[i]]),
			   table_format(info->unit));
	}
	const struct parallelism *found = &layout->ranking->parallelism;
	table_cell(table, "alone",
		   !found->overlaps ? UNMEASURED
				    : plausible_seconds(
					      entry ? found->alone_s[entry - layout->index->entries]
						    : found->all_alone_s),
		   units_seconds);
}

static void add_table(struct buf *out, const struct page_layout *layout)
{
	const struct record_index *index = layout->index;
	const char *order =
		index->sorted_by < METRIC_COUNT ? metric_info[index->sorted_by].label : NULL;
	bool *chosen = calloc(index->count + 1, sizeof(*chosen));
	struct buf *tips = calloc(index->count + 1, sizeof(*tips)), *name;
	struct table table = { 0 };

	if (!chosen || !tips) {
		out->failed = true;
		goto done;
	}
	choose_rows(chosen, layout);
	for (size_t i = 0; i < index->count; i++) {
		const struct index_entry *entry = &index->entries[i];
		if (!chosen[i] || !(name = table_row(&table)))
			continue;
		ranking_add_name(name, layout->ranking, i);
		if (!after_prefix(buf_text(name), entry->command))
			shorten(&tips[table.row_count - 1], entry->command, LONGEST_TIP);
		add_cells(&table, layout, entry);
	}

	html_heading(out, "Runs");
	if (table.row_count < index->count)
		html_remark(out,
			    "The table has %zu of the %zu runs: the %d highest of each figure, and "
			    "up to %d that failed. The totals cover all of them.",
			    table.row_count, index->count, MOST_OF_COLUMN, MOST_OF_COLUMN);
	if ((name = table_row(&table))) {
		buf_puts(name, "total, or the highest peak");
		add_cells(&table, layout, NULL);
	}
	html_table(out, &table,
		   &(struct html_table_style){ .names = "command",
					       .bars = order ? order : "wall",
					       .order = order,
					       .tips = tips,
					       .has_total = name });
	for (size_t i = 0; i < index->count; i++)
		buf_free(&tips[i]);
done:
	free(tips);
	free(chosen);
}

void ranking_page(struct buf *out, const struct ranking *ranking)
{
	struct page_layout layout = layout_of(ranking);

	add_headline(out, &layout);
	if (ranking->index.failures > 0)
		add_failures(out, ranking);
	part_scaling(out, &ranking->sweep.scaling);
	if (ranking->sweep.by)
		add_groups(out, ranking);
	if (layout.end_s >= SHORTEST_AXIS_S)
		add_history(out, &layout);
	add_table(out, &layout);
	html_end(out);
}
