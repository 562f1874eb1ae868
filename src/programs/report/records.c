#include "config.h"

#include "programs/report/records.h"

#include "base/quote.h"
#include "base/words.h"
#include "cli/summary.h"
#include "output/compat/gnu.h"
#include "output/csv/csv.h"
#include "output/csv/timeline.h"
#include "output/html/page.h"
#include "output/trace/trace.h"
#include "output/view/budgets.h"
#include "programs/report/ranking.h"
#include "record/figure.h"
#include "record/json/write.h"

#include <errno.h>
#include <stdlib.h>

struct tour {
	struct report *report;
	size_t count;
	struct record first; /* held back until it is known whether it is the only one */
	struct ranking ranking;
	bool knows_sort; /* some record has had that figure */
	struct trace trace;
	struct buf csv_header;
	bool csv_is_short, format_is_odd;
};

/* %C prints the words as they are, and these come from a file. */
static char **visible_words(char *const *command)
{
	struct buf text = { 0 };

	for (; *command; command++) {
		quote_visible(&text, *command);
		buf_putc(&text, '\0');
	}
	char **words = text.failed ? NULL : words_split(buf_text(&text), text.len);
	buf_free(&text);
	return words;
}

static void add_report(struct report *report, const struct record *record)
{
	const struct report_options *options = report->options;
	struct lines lines = report_lines(report);
	struct record shown = *record;
	char **words = NULL;

	if (!lines.out)
		return;
	if (options->layout == LAYOUT_GNU)
		shown.command = words = visible_words(record->command);
	if (shown.command)
		summary_report(lines.out, &options->shared, options->layout, &shown,
			       lines.colour && options->layout == LAYOUT_OWN);
	else
		lines.out->failed = true;
	free(words);
}

/* Rows are written as they come, so the first record decides on the columns. */
static void add_csv(struct tour *tour, const struct record *record)
{
	struct buf *out = report_output(tour->report, OUTPUT_CSV);

	if (!out)
		return;
	if (tour->csv_header.len == 0) {
		csv_header(&tour->csv_header, record->counters, record->counter_count);
		buf_puts(out, buf_text(&tour->csv_header));
	}
	const char *header = buf_text(&tour->csv_header);
	for (size_t i = 0; i < record->counter_count && !tour->csv_is_short; i++) {
		const struct counter *counter = &record->counters[i];
		tour->csv_is_short = measured(counter->value) &&
				     !record_find_counter(&tour->first, counter->name);
		if (tour->csv_is_short)
			report_say(tour->report, STATUS_PASSED_OVER,
				   "the CSV has columns for the events of the first record only, "
				   "and so lacks %s",
				   counter->name);
	}
	csv_rows(out, header, record);
}

static void write_one(struct tour *tour, const struct record *record)
{
	struct report *report = tour->report;
	struct buf *out;

	add_report(report, record);
	add_csv(tour, record);
	if ((out = report_output(report, OUTPUT_JSON)))
		record_json(out, record, JSON_DOCUMENT);
	if ((out = report_output(report, OUTPUT_HTML)))
		page_of_record(out, record);
	if ((out = report_output(report, OUTPUT_TRACE)))
		trace_of_record(out, record);
	if ((out = report_output(report, OUTPUT_TIMELINE))) {
		progress_csv_header(out);
		for (size_t i = 0; i < record->timeline.count; i++)
			progress_csv_row(out, &record->timeline.rows[i]);
		if (record->timeline.count == 0)
			report_say(report, 0,
				   "the record has no timeline; one made with -a never has");
	}
}

static bool needs_table(struct report *report)
{
	return report_output(report, OUTPUT_HTML) ||
	       (report_output(report, OUTPUT_TEXT) && !report->options->each);
}

static void give_up_table(struct report *report)
{
	report_say(report, STATUS_OWN_FAILURE, "cannot hold the table: %s", strerror(ENOMEM));
}

static double key_of(const struct record *record, const char *sort)
{
	if (!same(sort, SORT_BY_START))
		return figure_value(record, sort);
	return record->started_ns ? -(double)record->started_ns : UNMEASURED;
}

static void add_one_of_many(struct tour *tour, const struct record *record)
{
	struct report *report = tour->report;
	const struct report_options *options = report->options;
	struct buf *out = report_output(report, OUTPUT_TEXT);

	if (out && options->each && options->layout == LAYOUT_OWN && record != &tour->first)
		buf_putc(out, '\n');
	if (options->each)
		add_report(report, record);
	add_csv(tour, record);
	if ((out = report_output(report, OUTPUT_JSON)))
		record_json(out, record, JSON_LINE);
	if (tour->trace.json.out)
		trace_add(&tour->trace, record);
	if (needs_table(report) &&
	    !ranking_add(&tour->ranking, record, key_of(record, options->sort)))
		give_up_table(report);
}

static void begin_many(struct tour *tour)
{
	struct buf *out = report_output(tour->report, OUTPUT_TRACE);

	if (report_output(tour->report, OUTPUT_TIMELINE))
		report_say(tour->report, STATUS_OWN_FAILURE,
			   "--timeline takes one record, and there are more");
	if (out)
		trace_begin(&tour->trace, out);
	add_one_of_many(tour, &tour->first);
}

static void finish_many(struct tour *tour)
{
	const struct report_options *options = tour->report->options;
	struct lines lines = report_lines(tour->report);
	struct buf *page = report_output(tour->report, OUTPUT_HTML);
	struct ranking *ranking = &tour->ranking;
	int metric = metric_find(options->sort);

	if (metric >= 0)
		ranking->index.sorted_by = metric;
	else if (!same(options->sort, SORT_BY_START))
		ranking->event = options->sort;
	if (!ranking_conclude(ranking)) {
		give_up_table(tour->report);
		return;
	}
	if (page)
		ranking_page(page, ranking);
	if (lines.out && !options->each)
		ranking_text(&lines, ranking, options->top);
}

static bool check_budget_names(struct report *report, const struct record *record)
{
	const struct budgets *budgets = &report->options->shared.budgets;
	struct error err;

	for (size_t i = 0; i < budgets->count; i++) {
		if (figure_find(record, budgets->list[i].name) >= 0)
			continue;
		budget_refuse_name(budgets->list[i].name, ", nor an event of the first record",
				   &err);
		report_say(report, STATUS_OWN_FAILURE, "%s", err.text);
		return false;
	}
	return true;
}

struct format_check {
	struct tour *tour;
	const struct record *record;
	const char *place;
};

/* The format gives null for it, which must not hide a misspelling. */
static void check_format_name(void *context, const char *name)
{
	struct format_check *check = context;

	if (check->tour->format_is_odd || figure_find(check->record, name) >= 0)
		return;
	check->tour->format_is_odd = true;
	report_say(check->tour->report, STATUS_PASSED_OVER,
		   "%s: the format's '%s' is no metric, nor an event of this record", check->place,
		   name);
}

static void judge(struct report *report, struct record *record, const char *place)
{
	bool all_met = budgets_judge(&report->options->shared.budgets, record);
	struct buf text = { 0 };

	if (!all_met)
		report->status = MAX(report->status, STATUS_OVER_BUDGET);
	for (size_t i = 0; i < record->budgets.count; i++) {
		if (budget_is_met(&record->budgets.list[i]))
			continue;
		buf_truncate(&text, 0);
		budget_describe(&text, &record->budgets.list[i], record);
		report_say(report, STATUS_OVER_BUDGET, "%s: %s", place, buf_text(&text));
	}
	if (all_met && record->exit.status != 0)
		report_say(report, STATUS_OVER_BUDGET,
			   "%s: the command failed with status %d, so it meets no budget", place,
			   record->exit.status);
	buf_free(&text);
}

static bool take(void *context, struct record *record, const char *place)
{
	struct tour *tour = context;
	const struct report_options *options = tour->report->options;

	if (tour->count == 0 && !check_budget_names(tour->report, record))
		return false;
	if (options->shared.budgets.count > 0)
		judge(tour->report, record, place);
	if (options->shared.format)
		gnu_format_needs(options->shared.format, check_format_name,
				 &(struct format_check){ tour, record, place });
	tour->knows_sort |= figure_find(record, options->sort) >= 0;
	if (++tour->count == 1) {
		tour->first = *record;
		record_init(record);
		return true;
	}
	if (tour->count == 2)
		begin_many(tour);
	add_one_of_many(tour, record);
	return true;
}

void report_records(struct report *report)
{
	const struct report_options *options = report->options;
	struct tour tour = { .report = report, .knows_sort = same(options->sort, SORT_BY_START) };

	record_init(&tour.first);
	ranking_init(&tour.ranking);
	if (report_read(report, options->paths, options->path_count, take, &tour)) {
		if (!tour.knows_sort)
			report_refuse_sort(report);
		else if (tour.count == 1)
			write_one(&tour, &tour.first);
		else
			finish_many(&tour);
	}
	if (tour.trace.json.out)
		trace_end(&tour.trace);
	record_free(&tour.first);
	ranking_free(&tour.ranking);
	buf_free(&tour.csv_header);
}
