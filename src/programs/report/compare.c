/* timem-report --compare. Each side after the first is compared with the first. */
#include "config.h"

#include "programs/report/report.h"

#include "output/markdown/markdown.h"
#include "programs/report/comparison.h"
#include "record/figure.h"

#include <stdlib.h>

struct set_reader {
	struct report *report;
	struct compare_set *side;
};

static bool take(void *context, struct record *record, const char *place)
{
	struct set_reader *reader = context;
	struct error err;

	if (compare_set_add(reader->side, record,
			    figure_value(record, reader->report->options->sort), &err) == 0)
		return true;
	report_say(reader->report, STATUS_OWN_FAILURE, "%s: %s", place, err.text);
	return false;
}

static void add_texts(struct lines *lines, const struct comparison *list, size_t count, size_t top)
{
	for (size_t i = 0; i < count; i++) {
		buf_puts(lines->out, i > 0 ? "\n" : "");
		comparison_text(lines, &list[i], top);
	}
}

static void write_outputs(struct report *report, const struct comparison *list, size_t count)
{
	struct lines lines = report_lines(report);
	struct buf *out, cells = { 0 };

	if (lines.out)
		add_texts(&lines, list, count, report->options->top);
	if ((out = report_output(report, OUTPUT_MARKDOWN))) {
		add_texts(&(struct lines){ .out = &cells,
					   .in_cells = true,
					   .folds = !report->options->style.all },
			  list, count, report->options->top);
		markdown_from_cells(out, &cells);
	}
	if ((out = report_output(report, OUTPUT_HTML)))
		comparison_page(out, list, count);
	for (size_t i = 0; i < count && (out = report_output(report, OUTPUT_JSON)); i++)
		comparison_json(out, &list[i], count > 1);
	if (!(out = report_output(report, OUTPUT_CSV)))
		return;
	comparison_csv(out, list, count);
	/* CSV has no place for them. */
	for (const struct comparison *one = list; !lines.out && one < list + count; one++)
		for (size_t i = 0; i < one->warning_count; i++)
			report_say(report, 0, "%s", buf_text(&one->warnings[i]));
}

static void say_misses(struct report *report, const struct comparison *comparison)
{
	struct buf text = { 0 };

	for (size_t i = 0; i < comparison->gates->count; i++) {
		enum gate_result result =
			gate_judge(&comparison->gates->list[i], comparison, &text);
		if (result != GATE_MET)
			report_say(report, result == GATE_NOT_MET ? STATUS_OVER_BUDGET : 0,
				   "%s: %s", comparison->sides[1].path, buf_text(&text));
	}
	buf_free(&text);
}

static bool is_known(const struct compare_set *sets, size_t count, const char *name)
{
	while (count > 0 && !compare_set_find(&sets[count - 1], name))
		count--;
	return count > 0;
}

static bool check_names(struct report *report, const struct compare_set *sets)
{
	const struct report_options *options = report->options;
	struct error err;

	if (!is_known(sets, options->path_count, options->sort)) {
		report_refuse_sort(report);
		return false;
	}
	for (size_t i = 0; i < options->gates.count; i++) {
		const char *name = options->gates.list[i].budget.name;
		if (is_known(sets, options->path_count, name))
			continue;
		budget_refuse_name(name, ", nor an event of these records", &err);
		report_say(report, STATUS_OWN_FAILURE, "%s", err.text);
		return false;
	}
	return true;
}

static void conclude(struct report *report, const struct compare_set *sets)
{
	const struct report_options *options = report->options;
	struct comparison list[MOST_SIDES - 1];
	size_t count = options->path_count - 1;
	bool is_whole = true;

	for (size_t i = 0; i < count; i++) {
		list[i] = (struct comparison){ .sides = { sets[0], sets[i + 1] },
					       .key = options->sort,
					       .gates = &options->gates };
		is_whole &= comparison_conclude(&list[i]);
	}
	if (is_whole)
		write_outputs(report, list, count);
	else
		report_say(report, STATUS_OWN_FAILURE, "cannot compare: out of memory");
	for (size_t i = 0; i < count; i++) {
		if (is_whole)
			say_misses(report, &list[i]);
		comparison_free(&list[i]);
	}
}

void report_compare(struct report *report)
{
	const struct report_options *options = report->options;
	struct compare_set sets[MOST_SIDES] = { 0 };
	bool has_all = true;

	for (size_t i = 0; i < options->path_count; i++) {
		struct set_reader reader = { report, &sets[i] };
		compare_set_init(reader.side, options->paths[i], (char)('A' + i));
		has_all = has_all && report_read(report, &options->paths[i], 1, take, &reader);
	}
	if (has_all && check_names(report, sets))
		conclude(report, sets);
	for (size_t i = 0; i < options->path_count; i++)
		compare_set_free(&sets[i]);
}
