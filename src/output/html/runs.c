#include "config.h"

#include "output/html/parts.h"

#include "output/html/html.h"
#include "output/html/html_table.h"
#include "output/html/rank_chart.h"
#include "output/view/tables.h"
#include "record/figure.h"

static double run_value(const void *series, size_t member, int figure)
{
	return ((const struct series *)series)->runs[member].metrics[figure];
}

static bool run_failed(const void *context, size_t member)
{
	const struct series *series = context;
	return member >= series->counted || series->runs[member].exit.status != 0;
}

static double place_of(double value, const struct statistics *all)
{
	return all->max > all->min ? (value - all->min) / (all->max - all->min) : 0.5;
}

static void add_dots(struct buf *out, const struct series *series, const struct summary_row *row)
{
	const struct statistics *all = &row->over_runs;
	bool taken[100 + 1] = { 0 }; /* runs at the same percent of the range share a dot */
	double median = 100 * place_of(all->median, all);

	buf_printf(out,
		   "<td class=\"dots\"><svg width=\"100%%\" height=\"14\" role=\"img\" "
		   "aria-label=\"Each run\"><line x2=\"100%%\" y1=\"7\" y2=\"7\"/>"
		   "<line class=\"median\" x1=\"%.1f%%\" x2=\"%.1f%%\" y2=\"14\"/>",
		   median, median);
	for (size_t i = 0; i < series->counted; i++) {
		double value = figure_value(&series->runs[i], row->name);
		double place = place_of(value, all);
		int percent =
			measured(value) && place >= 0 && place <= 1 ? (int)(100 * place + 0.5) : -1;
		if (percent < 0 || taken[percent])
			continue;
		taken[percent] = true;
		buf_printf(out,
			   "<circle cx=\"%d%%\" cy=\"7\" r=\"4\"><title>run %zu: "
			   "%s</title></circle>",
			   percent, i + 1, row->format(value).text);
	}
	buf_puts(out, "</svg></td>");
}

static void add_statistics(struct buf *out, const struct record *record)
{
	struct summary_row row;

	html_table_begin(out, "figure",
			 "<th>median</th><th>mean</th><th>stddev</th><th>min</th>"
			 "<th class=\"dots\">each run, and the median</th><th>max</th>");
	for (size_t cursor = 0; next_run_summary(&row, record, &cursor);) {
		const struct statistics *all = &row.over_runs;
		double values[] = { all->median, all->mean, all->stddev, all->min };
		html_table_row(out, row.label);
		html_table_cells(out, values, COUNT_OF(values), row.format);
		add_dots(out, &record->series, &row);
		html_table_cells(out, &all->max, 1, row.format);
		buf_puts(out, "</tr>\n");
	}
	html_table_end(out);
}

static void add_count(struct buf *out, const struct series *series)
{
	struct buf text = { 0 };

	buf_printf(&text, "Counted: %zu of %d", series->counted, series->planned);
	if (series->warmups > 0)
		buf_printf(&text, ", after %d to warm up", series->warmups);
	if (series_ignored_failures(series) > 0)
		buf_printf(&text, ". Of those, %zu failed", series_ignored_failures(series));
	if (series->counted < series->count)
		buf_printf(&text, ". Run %zu %s", series->counted + 1,
			   series->stopped_by ? "was interrupted" : "failed");
	html_remark(out, "%s.", buf_text(&text));
	buf_free(&text);
}

void part_runs(struct buf *out, const struct record *record)
{
	const struct series *series = &record->series;
	struct rank_chart charts = {
		.noun = "run",
		.first_number = 1,
		.size = (int64_t)series->count,
		.count = series->count,
		.context = series,
		.failed = run_failed,
		.figure = run_value,
	};

	if (series->count == 0)
		return;
	html_heading(out, "Runs");
	add_count(out, series);
	if (series->count > 1) {
		rank_chart_begin(&charts, out, "Charts over the runs");
		rank_chart_draw(&charts, METRIC_WALL, "Wall time, run by run", UNIT_SECONDS);
		stack_end(&charts.stack);
	}
	if (series->counted > 1)
		add_statistics(out, record);
}
