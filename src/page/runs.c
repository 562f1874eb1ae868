#include "config.h"

#include "page/parts.h"

#include "metric/figure.h"
#include "page/crowd.h"
#include "page/grid.h"
#include "page/html.h"
#include "report/course.h"

/* Runs closer together than this share a dot. */
#define DOT_PLACES 100

static double run_value(const void *series, size_t member, int figure)
{
	return ((const struct series *)series)->runs[member].metrics[figure];
}

static bool run_failed(const void *context, size_t member)
{
	const struct series *series = context;
	return member >= series->counted;
}

static double place_of(double value, const struct statistics *all)
{
	return all->max > all->min ? (value - all->min) / (all->max - all->min) : 0.5;
}

static void add_dots(struct buf *out, const struct series *series, const struct figure *figure,
		     const struct statistics *all)
{
	bool taken[DOT_PLACES + 1] = { 0 };
	double median = 100 * place_of(all->median, all);

	buf_printf(out,
		   "<td class=\"dots\"><svg width=\"100%%\" height=\"14\" role=\"img\" "
		   "aria-label=\"Each run\"><line x2=\"100%%\" y1=\"7\" y2=\"7\"/>"
		   "<line class=\"median\" x1=\"%.1f%%\" x2=\"%.1f%%\" y2=\"14\"/>",
		   median, median);
	for (size_t i = 0; i < series->counted; i++) {
		double value = figure_value(&series->runs[i], figure->name);
		double place = place_of(value, all);
		if (!measured(value) || !(place >= 0 && place <= 1) ||
		    taken[(int)(place * DOT_PLACES)])
			continue;
		taken[(int)(place * DOT_PLACES)] = true;
		buf_printf(out,
			   "<circle cx=\"%.1f%%\" cy=\"7\" r=\"4\"><title>run %zu: "
			   "%s</title></circle>",
			   100 * place, i + 1, html_figure(value, figure->unit).text);
	}
	buf_puts(out, "</svg></td>");
}

static void add_cell(struct buf *out, double value, enum unit unit)
{
	buf_printf(out, "<td>%s</td>", html_figure(value, unit).text);
}

static void add_statistics(struct buf *out, const struct record *record)
{
	grid_begin(out, "figure",
		   "<th>median</th><th>mean</th><th>deviation</th><th>min</th>"
		   "<th class=\"dots\">each run, and the median</th><th>max</th>");
	for (size_t i = 0; i < figure_count(record); i++) {
		struct figure figure = figure_at(record, i);
		struct statistics all = series_statistics(record, figure.name);
		if (!(plausible(all.max) > 0 && all.min >= 0))
			continue;
		grid_row(out, figure.label);
		add_cell(out, all.median, figure.unit);
		add_cell(out, all.mean, figure.unit);
		add_cell(out, all.stddev, figure.unit);
		add_cell(out, all.min, figure.unit);
		add_dots(out, &record->series, &figure, &all);
		add_cell(out, all.max, figure.unit);
		buf_puts(out, "</tr>\n");
	}
	grid_end(out);
}

void part_runs(struct buf *out, const struct record *record)
{
	const struct series *series = &record->series;
	struct crowd crowd = {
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
	html_remark(out, "%zu of %d planned %s counted, after %d to warm up.%s", series->counted,
		    series->planned, series->planned == 1 ? "run" : "runs", series->warmups,
		    series->counted < series->count ? " The last failed or was interrupted." : "");
	if (series->count > 1) {
		crowd_begin(&crowd, out, "Charts over the runs");
		crowd_chart(&crowd, METRIC_WALL, "Wall time, run by run", UNIT_SECONDS);
		stack_end(&crowd.stack);
	}
	if (series->counted > 1)
		add_statistics(out, record);
}
