#include "config.h"

#include "programs/report/ranking.h"

#include "output/text/text.h"

#define MOST_COLUMNS 4
/* However few rows the table has. */
#define FEWEST_FAILURES 100

struct text_layout {
	const struct ranking *ranking;
	const struct record_index *index;
	struct text_column {
		size_t figure;
		const char *heading;
		table_formatter *format;
		double total;
		bool has_share;
	} columns[MOST_COLUMNS];
	size_t column_count;
	bool is_by_start;
};

static double total_from(const struct record_index *index, size_t first, size_t figure)
{
	double total = UNMEASURED;

	for (size_t i = first; i < index->count; i++)
		total = record_index_fold(figure, total, ranking_value(&index->entries[i], figure));
	return total;
}

static void show_metric(struct text_layout *layout, enum metric metric)
{
	const struct metric_info *info = &metric_info[metric];

	for (size_t i = 0; i < layout->column_count; i++)
		if (layout->columns[i].figure == metric)
			return;
	layout->columns[layout->column_count++] = (struct text_column){
		metric, info->label, table_format(info->unit), layout->index->totals[metric],
		metric == layout->index->sorted_by && info->over_time != FOLD_MAX
	};
}

/* What the table is sorted by comes first. */
static void choose_columns(struct text_layout *layout)
{
	const struct ranking *ranking = layout->ranking;
	const struct record_index *index = layout->index;

	if (index->sorted_by != METRIC_COUNT) {
		show_metric(layout, index->sorted_by);
	} else if (ranking->event) {
		layout->columns[layout->column_count++] =
			(struct text_column){ FIGURE_EVENT, ranking->event,
					      figure_format(ranking->event),
					      total_from(index, 0, FIGURE_EVENT), true };
	} else {
		layout->is_by_start = true;
	}
	show_metric(layout, METRIC_WALL);
	show_metric(layout, METRIC_CPU);
	show_metric(layout, ranking_memory(ranking));
}

/* Adds a row for entry `first`, or the total from there on. Returns its name's buffer, or NULL. */
static struct buf *add_row(struct table *table, const struct text_layout *layout, size_t first,
			   bool is_total)
{
	const struct index_entry *entry = &layout->index->entries[first];
	struct buf *name = table_row(table);

	if (!name)
		return NULL;
	table_cell(table, "start",
		   !is_total && layout->is_by_start ? ranking_start_s(layout->ranking, entry)
						    : UNMEASURED,
		   units_seconds);
	for (const struct text_column *column = layout->columns;
	     column < layout->columns + layout->column_count; column++) {
		double value = is_total ? total_from(layout->index, first, column->figure)
					: ranking_value(entry, column->figure);
		table_cell(table, column->heading, value, column->format);
		if (column->has_share)
			table_cell(table, "share",
				   column->total > 0 ? 100 * value / column->total : UNMEASURED,
				   table_share);
	}
	table_cell(table, "status", !is_total && entry->status ? entry->status : UNMEASURED,
		   table_whole);
	table_cell(table, "missing ranks",
		   is_total ? UNMEASURED : ranking_missing_ranks(layout->ranking, entry),
		   table_whole);
	return name;
}

static void add_heading(struct lines *lines, const struct ranking *ranking)
{
	const struct record_index *index = &ranking->index;
	double span = ranking_elapsed_s(ranking);

	lines_styled(lines, EMPHASIS_STRONG, "timem:");
	buf_printf(lines->out, " %zu records", index->count);
	if (index->failures > 0)
		buf_printf(lines->out, ", of which %zu failed", index->failures);
	if (measured(span))
		buf_printf(lines->out, "; %s from the first start to the last end",
			   units_seconds(span).text);
	line_end(lines);
}

static void add_line(void *lines, const char *label, const char *text)
{
	line_begin(lines, label, NULL);
	line_detail(lines, "", "%s", text);
	line_end(lines);
}

static void add_note(void *lines, const char *text)
{
	add_line(lines, "note", text);
}

static void add_failures(struct lines *lines, const struct ranking *ranking, size_t top)
{
	size_t most = top ? MAX(top, FEWEST_FAILURES) : SIZE_MAX, count = 0;
	struct buf text = { 0 };

	for (size_t i = 0; i < ranking->index.count; i++) {
		if (!ranking_failure(ranking, i) || count++ >= most)
			continue;
		buf_truncate(&text, 0);
		ranking_add_name(&text, ranking, i);
		buf_printf(&text, ": %s", ranking_failure(ranking, i));
		add_line(lines, "failed", buf_text(&text));
	}
	if (count > most)
		buf_printf(lines->out, "  (%zu more failed; --top 0 lists all)\n", count - most);
	buf_free(&text);
}

void ranking_text(struct lines *lines, const struct ranking *ranking, size_t top)
{
	const struct record_index *index = &ranking->index;
	size_t rows = top ? MIN(top, index->count) : index->count;
	struct text_layout layout = { .ranking = ranking, .index = index };
	struct table table = { 0 };
	struct buf *name;

	choose_columns(&layout);
	add_heading(lines, ranking);
	add_failures(lines, ranking, top);
	scaling_lines(lines, &ranking->sweep.scaling);
	sweep_summarize(&ranking->sweep, index, ranking_memory(ranking), add_line, lines);
	parallelism_summarize(ranking, add_line, lines);
	ranking_note_coverage(ranking, add_note, lines);
	for (size_t i = 0; i < layout.column_count; i++)
		ranking_note_unmeasured(ranking, layout.columns[i].figure, add_note, lines);
	if (ranking->sweep.by) {
		lines->out->failed |= !sweep_groups_table(&table, &ranking->sweep, index,
							  ranking_memory(ranking));
		table_finish(&table, lines, "group");
		scaling_tables(lines, &ranking->sweep.scaling);
		return;
	}
	for (size_t i = 0; i < rows && (name = add_row(&table, &layout, i, false)); i++)
		ranking_add_name(name, ranking, i);
	if (rows < index->count && (name = add_row(&table, &layout, rows, true)))
		buf_printf(name, "(%zu more; --top 0 lists all)", index->count - rows);
	if ((name = add_row(&table, &layout, 0, true)))
		buf_puts(name, "total (of peaks, the highest)");
	table_finish(&table, lines, "command");
}
