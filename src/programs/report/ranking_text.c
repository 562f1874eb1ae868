#include "config.h"

#include "programs/report/ranking.h"

#include "programs/report/formats.h"
#include "programs/report/label.h"

#define MOST_COLUMNS 4

struct view {
	const struct ranking *ranking;
	const struct record_index *index;
	struct shown {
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

static void show_metric(struct view *view, enum metric metric)
{
	const struct metric_info *info = &metric_info[metric];

	for (size_t i = 0; i < view->column_count; i++)
		if (view->columns[i].figure == metric)
			return;
	view->columns[view->column_count++] =
		(struct shown){ metric, info->label, table_format(info->unit),
				view->index->totals[metric],
				metric == view->index->sorted_by && info->over_time != FOLD_MAX };
}

/* What the table is sorted by comes first. */
static void choose_columns(struct view *view)
{
	const struct ranking *ranking = view->ranking;
	const struct record_index *index = view->index;

	if (index->sorted_by != METRIC_COUNT) {
		show_metric(view, index->sorted_by);
	} else if (ranking->event) {
		view->columns[view->column_count++] =
			(struct shown){ FIGURE_EVENT, ranking->event, format_of(ranking->event),
					total_from(index, 0, FIGURE_EVENT), true };
	} else {
		view->is_by_start = true;
	}
	show_metric(view, METRIC_WALL);
	show_metric(view, METRIC_CPU);
	show_metric(view, ranking_memory(ranking));
}

/* The row of the entry at `first`, or of all from there on. Returns its name, or NULL. */
static struct buf *add_row(struct table *table, const struct view *view, size_t first,
			   bool is_total)
{
	const struct index_entry *entry = &view->index->entries[first];
	struct buf *name = table_row(table);

	if (!name)
		return NULL;
	table_cell(table, "start",
		   !is_total && view->is_by_start ? ranking_start_s(view->ranking, entry)
						  : UNMEASURED,
		   units_seconds);
	for (const struct shown *column = view->columns;
	     column < view->columns + view->column_count; column++) {
		double value = is_total ? total_from(view->index, first, column->figure)
					: ranking_value(entry, column->figure);
		table_cell(table, column->heading, value, column->format);
		if (column->has_share)
			table_cell(table, "share",
				   column->total > 0 ? 100 * value / column->total : UNMEASURED,
				   format_share);
	}
	table_cell(table, "status", !is_total && entry->status ? entry->status : UNMEASURED,
		   table_whole);
	table_cell(table, "missing ranks",
		   is_total ? UNMEASURED : ranking_missing_ranks(view->ranking, entry),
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

static void add_note(void *lines, const char *text)
{
	line_begin(lines, "note", NULL);
	line_detail(lines, "", "%s", text);
	line_end(lines);
}

void ranking_text(struct lines *lines, const struct ranking *ranking, size_t top)
{
	const struct record_index *index = &ranking->index;
	size_t rows = top ? MIN(top, index->count) : index->count;
	struct view view = { .ranking = ranking, .index = index };
	struct table table = { 0 };
	struct buf *name;

	choose_columns(&view);
	add_heading(lines, ranking);
	ranking_note_extents(ranking, add_note, lines);
	for (size_t i = 0; i < view.column_count; i++)
		ranking_note_gaps(ranking, view.columns[i].figure, add_note, lines);
	for (size_t i = 0; i < rows && (name = add_row(&table, &view, i, false)); i++)
		label_add(name, ranking->commands, index->count, i);
	if (rows < index->count && (name = add_row(&table, &view, rows, true)))
		buf_printf(name, "(%zu more; --top 0 lists all)", index->count - rows);
	if ((name = add_row(&table, &view, 0, true)))
		buf_puts(name, "total (of peaks, the highest)");
	table_finish(&table, lines, "command");
}
