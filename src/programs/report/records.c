/* timem-report without --compare: every output, of one record or of many. */
#include "config.h"

#include "programs/report/report.h"

#include "base/quote.h"
#include "base/words.h"
#include "output/compat/gnu.h"
#include "output/csv/rows.h"
#include "output/markdown/markdown.h"
#include "output/view/headline.h"
#include "programs/report/ranking.h"
#include "record/figure.h"

#include <stdlib.h>

static const struct {
	const char *name;
	const struct output_format *format;
} outputs[] = {
#define OUTPUT(id, name, ...) { #name, &name##_output },
#include "output/outputs.def"
};

static const struct output_format *format_of(const struct report *report, size_t kind)
{
	return kind == OUTPUT_CSV && report->options->style.rows ? &rows_output
								 : outputs[kind].format;
}

struct record_pass {
	struct report *report;
	size_t count;
	struct record first; /* held back until it is known whether it is the only one */
	struct buf first_place;
	struct ranking ranking;
	size_t rows;     /* of --rows */
	bool knows_sort; /* some record has had that figure */
	bool has_warned_of_format;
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

static void add_text(struct report *report, const struct record *record)
{
	struct output_options style = report->options->style;
	struct output *output = &report->files[OUTPUT_TEXT].output;
	struct record shown = *record;
	char **words = NULL;

	if (!report_output(report, OUTPUT_TEXT))
		return;
	struct lines lines = report_lines(report);
	style.colour = style.layout == LAYOUT_OWN && lines.colour;
	style.on_terminal = lines.folds;
	if (style.layout == LAYOUT_GNU)
		shown.command = words = visible_words(record->command);
	output->options = &style;
	if (shown.command)
		text_output.write(output, &shown);
	else
		output->text.failed = true;
	output->options = NULL;
	free(words);
}

/* Gives the record to each output that is wanted: as its only one, or as one of many. */
static void feed_outputs(struct report *report, const struct record *record, bool is_only)
{
	for (size_t kind = 0; kind < COUNT_OF(outputs); kind++) {
		const struct output_format *format = format_of(report, kind);
		struct output *output = &report->files[kind].output;
		if (!report_output(report, kind) || (!is_only && !output->state))
			continue;
		output->options = &report->options->style;
		(is_only ? format->write : format->add)(output, record);
		if (output->warning.len > 0)
			report_say(report, is_only ? 0 : STATUS_PASSED_OVER, "%s",
				   output->warning.data);
		buf_free(&output->warning);
	}
}

static void end_outputs(struct report *report)
{
	for (size_t kind = 0; kind < COUNT_OF(outputs); kind++) {
		struct output *output = &report->files[kind].output;
		if (output->options && output->state && format_of(report, kind)->end)
			format_of(report, kind)->end(output);
		free(output->state);
	}
}

/* Of many records, these outputs show their table. */
static bool shows_table(struct report *report, size_t kind)
{
	return report_output(report, kind) &&
	       (kind == OUTPUT_HTML || (kind == OUTPUT_MARKDOWN && !report->options->each));
}

static bool needs_table(struct report *report)
{
	return shows_table(report, OUTPUT_HTML) || shows_table(report, OUTPUT_MARKDOWN) ||
	       (report_output(report, OUTPUT_TEXT) && !report->options->each);
}

static void give_up_table(struct report *report)
{
	report_say(report, STATUS_OWN_FAILURE, "cannot hold the table: out of memory");
}

static double key_of(const struct record *record, const char *sort)
{
	if (!same(sort, SORT_BY_START))
		return figure_value(record, sort);
	return record->started_ns ? -(double)record->started_ns : UNMEASURED;
}

static void add_one_of_many(struct record_pass *pass, const struct record *record,
			    const char *place)
{
	struct report *report = pass->report;
	const struct report_options *options = report->options;
	struct buf *text = report_output(report, OUTPUT_TEXT);

	if (text && options->each && options->style.layout == LAYOUT_OWN && record != &pass->first)
		buf_putc(text, '\n');
	if (options->each)
		add_text(report, record);
	feed_outputs(report, record, false);
	if (needs_table(report) &&
	    !ranking_add(&pass->ranking, record, place, key_of(record, options->sort)))
		give_up_table(report);
}

static void begin_many(struct record_pass *pass)
{
	for (size_t kind = 0; kind < COUNT_OF(outputs); kind++) {
		const struct output_format *format = format_of(pass->report, kind);
		struct output *output = &pass->report->files[kind].output;
		if (!report_output(pass->report, kind) || shows_table(pass->report, kind))
			continue;
		if (!format->add)
			report_say(pass->report, STATUS_OWN_FAILURE,
				   "--%s takes one record, and there are more", outputs[kind].name);
		else if (!(output->state = calloc(1, MAX(format->state_size, 1))))
			output->text.failed = true;
	}
	add_one_of_many(pass, &pass->first, buf_text(&pass->first_place));
}

static void write_one(struct report *report, const struct record *record)
{
	const struct note *why = record_find_note(record, "profile");

	for (size_t kind = 0; kind < COUNT_OF(outputs) && !record->profile.method; kind++) {
		if (report_output(report, kind) && outputs[kind].format->needs & NEED_PROFILE) {
			report_say(report, STATUS_OWN_FAILURE,
				   "--%s: the record has no profile: %s", outputs[kind].name,
				   why ? why->text : "run timem with --profile");
			return;
		}
	}
	add_text(report, record);
	feed_outputs(report, record, true);
}

static void finish_many(struct record_pass *pass)
{
	const struct report_options *options = pass->report->options;
	struct lines lines = report_lines(pass->report);
	struct buf *page = report_output(pass->report, OUTPUT_HTML);
	struct ranking *ranking = &pass->ranking;
	int metric = metric_find(options->sort);

	if (metric >= 0)
		ranking->index.sorted_by = metric;
	else if (!same(options->sort, SORT_BY_START))
		ranking->event = options->sort;
	if (!ranking_conclude(ranking)) {
		give_up_table(pass->report);
		return;
	}
	if (options->by && ranking->index.count > 0 && !ranking->sweep.has_group) {
		report_say(pass->report, STATUS_OWN_FAILURE,
			   "--by: no record has a tag '%s', nor a value in the column of --csv of "
			   "that name",
			   options->by);
		return;
	}
	if (page)
		ranking_page(page, ranking);
	if (lines.out && !options->each)
		ranking_text(&lines, ranking, options->top);
	if (shows_table(pass->report, OUTPUT_MARKDOWN)) {
		struct buf cells = { 0 };
		ranking_text(&(struct lines){ .out = &cells, .in_cells = true }, ranking,
			     options->top);
		markdown_from_cells(report_output(pass->report, OUTPUT_MARKDOWN), &cells);
	}
}

static bool check_budget_names(struct report *report, const struct record *record)
{
	const struct budgets *budgets = &report->options->budgets;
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
	struct record_pass *pass;
	const struct record *record;
	const char *place;
};

/* The format gives null for it, which must not hide a misspelling. */
static void check_format_name(void *context, const char *name)
{
	struct format_check *check = context;

	if (check->pass->has_warned_of_format || figure_find(check->record, name) >= 0)
		return;
	check->pass->has_warned_of_format = true;
	report_say(check->pass->report, STATUS_PASSED_OVER,
		   "%s: the format's '%s' is no metric, nor an event of this record", check->place,
		   name);
}

static void check_budgets(struct report *report, struct record *record, const char *place)
{
	bool all_met = budgets_judge(&report->options->budgets, record);
	struct buf text = { 0 };

	if (!all_met)
		report->status = MAX(report->status, STATUS_OVER_BUDGET);
	for (size_t i = 0; i < record->budgets.count; i++) {
		const struct budget *budget = &record->budgets.list[i];
		if (budget_is_met(budget) && !budget_is_uncertain(budget))
			continue;
		buf_truncate(&text, 0);
		budget_describe(&text, budget, record);
		report_say(report, budget_is_met(budget) ? 0 : STATUS_OVER_BUDGET, "%s: %s", place,
			   buf_text(&text));
	}
	if (all_met && record->exit.status != 0)
		report_say(report, STATUS_OVER_BUDGET,
			   "%s: the command failed with status %d, so it meets no budget", place,
			   record->exit.status);
	buf_free(&text);
}

static bool take(void *context, struct record *record, const char *place)
{
	struct record_pass *pass = context;
	const struct report_options *options = pass->report->options;

	if (pass->count == 0 && !check_budget_names(pass->report, record))
		return false;
	if (options->budgets.count > 0)
		check_budgets(pass->report, record, place);
	if (options->style.format)
		gnu_format_needs(options->style.format, check_format_name,
				 &(struct format_check){ pass, record, place });
	pass->knows_sort |= figure_find(record, options->sort) >= 0;
	pass->rows += options->style.rows ? rows_count(options->style.rows, record) : 0;
	if (++pass->count == 1) {
		pass->first = *record;
		buf_puts(&pass->first_place, place);
		record_init(record);
	}
	/* Groups are shown even of one record. */
	if (pass->count == (options->by ? 1 : 2))
		begin_many(pass);
	if (pass->count > 1)
		add_one_of_many(pass, record, place);
	return true;
}

void report_records(struct report *report)
{
	const struct report_options *options = report->options;
	struct record_pass pass = { .report = report,
				    .knows_sort = same(options->sort, SORT_BY_START) };

	record_init(&pass.first);
	ranking_init(&pass.ranking, options->by);
	if (report_read(report, options->paths, options->path_count, take, &pass)) {
		if (!pass.knows_sort)
			report_refuse_sort(report);
		else if (pass.count == 1 && !options->by)
			write_one(report, &pass.first);
		else
			finish_many(&pass);
		if (options->style.rows && pass.rows == 0)
			report_say(report, STATUS_PASSED_OVER, "--rows: no record has any %s%s",
				   options->style.rows->name,
				   same(options->style.rows->name, "functions")
					   ? " from --profile; those of --functions are regions"
					   : "");
	}
	end_outputs(report);
	record_free(&pass.first);
	buf_free(&pass.first_place);
	ranking_free(&pass.ranking);
}
