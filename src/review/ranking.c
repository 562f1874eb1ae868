#include "config.h"

#include "review/ranking.h"

#include "base/clock.h"
#include "review/formats.h"
#include "review/label.h"

#include <stdlib.h>

/* The figure of a column that shows the entries' keys. */
#define FIGURE_EVENT METRIC_COUNT
#define MOST_COLUMNS 4

struct view {
	const struct roster *roster;
	struct shown {
		size_t figure;
		const char *heading;
		table_formatter *format;
		double total;
		bool has_share;
	} columns[MOST_COLUMNS];
	size_t column_count;
	int64_t first_start_ns; /* if the table goes by the start; else 0 */
};

static double value_of(const struct roster_entry *entry, size_t figure)
{
	return figure == FIGURE_EVENT ? entry->key : entry->metrics[figure];
}

static double total_from(const struct roster *roster, size_t first, size_t figure)
{
	double total = UNMEASURED;

	for (size_t i = first; i < roster->count; i++)
		total = roster_fold(figure, total, value_of(&roster->entries[i], figure));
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
				view->roster->totals[metric],
				metric == view->roster->sorted_by && info->over_time != FOLD_MAX };
}

/* What the table is sorted by comes first. */
static void choose_columns(struct view *view, const struct ranking *ranking)
{
	const struct roster *roster = view->roster;

	if (roster->sorted_by != METRIC_COUNT) {
		show_metric(view, roster->sorted_by);
	} else if (ranking->event) {
		view->columns[view->column_count++] =
			(struct shown){ FIGURE_EVENT, ranking->event, format_of(ranking->event),
					total_from(roster, 0, FIGURE_EVENT), true };
	} else {
		view->first_start_ns = roster->entries[0].started_ns;
	}
	show_metric(view, METRIC_WALL);
	show_metric(view, METRIC_CPU);
	show_metric(view, measured(roster->totals[METRIC_PEAK_MEMORY]) ? METRIC_PEAK_MEMORY
								       : METRIC_MAX_RSS);
}

/* The row of one entry; or without one, of all from `first` on. Returns its name, or NULL. */
static struct buf *add_row(struct table *table, const struct view *view,
			   const struct roster_entry *entry, size_t first)
{
	struct buf *name = table_row(table);

	if (!name)
		return NULL;
	table_cell(table, "start",
		   entry && entry->started_ns && view->first_start_ns
			   ? to_seconds(entry->started_ns - view->first_start_ns)
			   : UNMEASURED,
		   units_seconds);
	for (const struct shown *column = view->columns;
	     column < view->columns + view->column_count; column++) {
		double value = entry ? value_of(entry, column->figure)
				     : total_from(view->roster, first, column->figure);
		table_cell(table, column->heading, value, column->format);
		if (column->has_share)
			table_cell(table, "share",
				   column->total > 0 ? 100 * value / column->total : UNMEASURED,
				   format_share);
	}
	table_cell(table, "status", entry && entry->status ? entry->status : UNMEASURED,
		   table_whole);
	return name;
}

/* From the first start to the last end; unmeasured if a start is not known. */
static double span_of(const struct roster *roster)
{
	double first = UNMEASURED, last = UNMEASURED;

	for (size_t i = 0; i < roster->count; i++) {
		const struct roster_entry *entry = &roster->entries[i];
		double start = to_seconds(entry->started_ns - roster->entries[0].started_ns);
		if (entry->started_ns == 0)
			return UNMEASURED;
		first = fold(FOLD_MIN, first, start);
		last = fold(FOLD_MAX, last, start + entry->metrics[METRIC_WALL]);
	}
	return last - first;
}

static void add_heading(struct lines *lines, const struct roster *roster)
{
	double span = span_of(roster);

	lines_styled(lines, EMPHASIS_STRONG, "timem:");
	buf_printf(lines->out, " %zu records", roster->count);
	if (roster->failures > 0)
		buf_printf(lines->out, ", of which %zu failed", roster->failures);
	if (measured(span))
		buf_printf(lines->out, "; %s from the first start to the last end",
			   units_seconds(span).text);
	line_end(lines);
}

static void add_gaps(struct lines *lines, const struct view *view)
{
	const struct roster *roster = view->roster;

	for (size_t column = 0; column < view->column_count; column++) {
		size_t lacking = 0;
		for (size_t i = 0; i < roster->count; i++)
			lacking += !measured(
				value_of(&roster->entries[i], view->columns[column].figure));
		if (lacking == 0)
			continue;
		line_begin(lines, "note", NULL);
		line_detail(lines, "", "%s: not measured in %zu of %zu records",
			    view->columns[column].heading, lacking, roster->count);
		line_end(lines);
	}
}

void ranking_text(struct lines *lines, const struct roster *roster, const struct ranking *ranking)
{
	size_t rows = ranking->top ? MIN(ranking->top, roster->count) : roster->count;
	const char **commands = calloc(roster->count + 1, sizeof(*commands));
	struct view view = { .roster = roster };
	struct table table = { 0 };
	struct buf *name;

	choose_columns(&view, ranking);
	add_heading(lines, roster);
	add_gaps(lines, &view);
	lines->out->failed |= !commands;
	for (size_t i = 0; commands && i < roster->count; i++)
		commands[i] = roster->entries[i].command;
	for (size_t i = 0;
	     commands && i < rows && (name = add_row(&table, &view, &roster->entries[i], 0)); i++)
		label_add(name, commands, roster->count, i);
	if (rows < roster->count && (name = add_row(&table, &view, NULL, rows)))
		buf_printf(name, "(%zu more; --top 0 lists all)", roster->count - rows);
	if ((name = add_row(&table, &view, NULL, 0)))
		buf_puts(name, "total (of peaks, the highest)");
	table_finish(&table, lines, "command");
	free(commands);
}
