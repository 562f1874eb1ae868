#include "config.h"

#include "output/text/series.h"

#include "base/quote.h"
#include "output/text/counters.h"
#include "output/view/table.h"
#include "record/figure.h"

void series_line(struct lines *lines, const struct series *series)
{
	if (series->count == 0)
		return;
	line_begin(lines, "runs", units_plain((double)series->counted, 0).text);
	if (series->counted < (size_t)series->planned)
		line_detail(lines, "", "of %d", series->planned);
	if (series->warmups > 0)
		line_detail(lines, ", ", "after %d to warm up", series->warmups);
	if (series->counted < series->count)
		line_detail(lines, "; ", "run %zu %s", series->counted + 1,
			    series->stopped_by ? "was interrupted" : "failed");
	if (series->counted > 1)
		line_detail(lines, "; ", "the figures are medians%s",
			    series->counted < series->count ? " of those before it" : "");
	line_end(lines);
}

static struct quantity from_nanoseconds(double ns)
{
	return units_seconds(ns / 1e9);
}

static struct quantity fine_percent(double value)
{
	struct quantity result = units_plain(value, value < 9.95);

	strncat(result.text, "%", sizeof(result.text) - strlen(result.text) - 1);
	return result;
}

void series_table(struct lines *lines, const struct record *record)
{
	struct table table = { 0 };

	for (size_t i = 0; record->series.counted > 1 && i < figure_count(record); i++) {
		struct figure figure = figure_at(record, i);
		struct statistics all = series_statistics(record, figure.name);
		struct buf *name = all.max > 0 ? table_row(&table) : NULL;
		if (!name)
			continue;
		bool is_clock =
			i >= METRIC_COUNT && counter_is_clock(&record->counters[i - METRIC_COUNT]);
		table_formatter *format = is_clock ? from_nanoseconds : table_format(figure.unit);
		quote_visible(name, figure.label);
		table_cell(&table, "min", all.min, format);
		table_cell(&table, "median", all.median, format);
		table_cell(&table, "mean", all.mean, format);
		table_cell(&table, "max", all.max, format);
		table_cell(&table, "stddev", all.stddev, format);
		table_cell(&table, "of mean", 100 * all.stddev / all.mean, fine_percent);
	}
	table_finish(&table, lines, "of each run");
}

static void add_summary(struct json *j, const struct record *record)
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

void series_json(struct json *j, const struct record *record, enum json_layout layout)
{
	const struct series *series = &record->series;

	if (series->count == 0)
		return;
	json_begin_object(j, "repeat");
	json_whole(j, "planned", series->planned);
	json_whole(j, "warmup", series->warmups);
	json_whole(j, "counted", (int64_t)series->counted);
	json_whole(j, "typical", (int64_t)series->typical);
	json_number(j, "stopped_by", series->stopped_by ? series->stopped_by : UNMEASURED, 0);
	json_end_object(j);
	if (layout != JSON_PART)
		add_summary(j, record);
	json_begin_array(j, "runs");
	for (size_t i = 0; i < series->count; i++) {
		json_begin_object(j, NULL);
		run_json(j, &series->runs[i], layout);
		json_end_object(j);
	}
	json_end_array(j);
}
