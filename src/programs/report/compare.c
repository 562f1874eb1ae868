/* timem-report --compare. Each side after the first is compared with the first. */
#include "config.h"

#include "programs/report/report.h"

#include "base/quote.h"
#include "output/markdown/markdown.h"
#include "programs/report/comparison.h"
#include "record/figure.h"

#include <errno.h>
#include <stdlib.h>

struct sides {
	struct report *report;
	struct compare_set list[MOST_SIDES];
	size_t count;
};

static struct compare_set *add_side(struct sides *sides, const char *path)
{
	struct compare_set *side = &sides->list[sides->count];

	compare_set_init(side, path, (char)('A' + sides->count++));
	return side;
}

static void name_command(struct buf *name, const struct record *record)
{
	const struct tags *tags = &record->tags;

	record_add_command(name, record, SIZE_MAX);
	for (size_t i = 0; i < tags->count; i++) {
		buf_puts(name, i == 0 ? " [" : ", ");
		quote_visible(name, tags->list[i].key);
		buf_putc(name, '=');
		quote_visible(name, tags->list[i].value);
	}
	buf_puts(name, tags->count > 0 ? "]" : "");
}

/* In a single path, each command is a side, as is each set of tags. */
static struct compare_set *side_of(struct sides *sides, const struct record *record,
				   struct error *err)
{
	struct compare_set *side = sides->list;
	struct buf name = { 0 };

	if (sides->report->options->path_count > 1)
		return &sides->list[sides->count - 1];
	name_command(&name, record);
	while (side < sides->list + sides->count && !same(side->name, buf_text(&name)))
		side++;
	if (side == sides->list + MOST_SIDES) {
		error_set(err, 0, "there are more than %d commands or sets of tags to compare",
			  MOST_SIDES);
		side = NULL;
	} else if (name.failed || (side == sides->list + sides->count &&
				   !(add_side(sides, *sides->report->options->paths)->name =
					     strdup(buf_text(&name))))) {
		error_set(err, ENOMEM, "cannot hold the commands");
		side = NULL;
	}
	buf_free(&name);
	return side;
}

static bool take(void *context, struct record *record, const char *place)
{
	struct sides *sides = context;
	struct error err;
	struct compare_set *side = side_of(sides, record, &err);

	if (side && compare_set_add(side, record,
				    figure_value(record, sides->report->options->sort), &err) == 0)
		return true;
	report_say(sides->report, STATUS_OWN_FAILURE, "%s: %s", place, err.text);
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
				   "%s: %s", compare_set_name(&comparison->sides[1]),
				   buf_text(&text));
	}
	buf_free(&text);
}

static bool is_known(const struct sides *sides, const char *name)
{
	size_t count = sides->count;

	while (count > 0 && !compare_set_find(&sides->list[count - 1], name))
		count--;
	return count > 0;
}

static bool check_names(struct report *report, const struct sides *sides)
{
	const struct report_options *options = report->options;
	struct error err;

	if (!is_known(sides, options->sort)) {
		report_refuse_sort(report);
		return false;
	}
	for (size_t i = 0; i < options->gates.count; i++) {
		const char *name = options->gates.list[i].budget.name;
		if (is_known(sides, name))
			continue;
		budget_refuse_name(name, ", nor an event of these records", &err);
		report_say(report, STATUS_OWN_FAILURE, "%s", err.text);
		return false;
	}
	return true;
}

static void conclude(struct report *report, const struct sides *sides)
{
	const struct report_options *options = report->options;
	struct comparison list[MOST_SIDES - 1];
	size_t count = sides->count - 1;
	bool is_whole = true;

	for (size_t i = 0; i < count; i++) {
		list[i] = (struct comparison){ .sides = { sides->list[0], sides->list[i + 1] },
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
	struct sides sides = { .report = report };
	bool has_all = true;

	for (size_t i = 0; has_all && i < options->path_count; i++) {
		if (options->path_count > 1)
			add_side(&sides, options->paths[i]);
		has_all = report_read(report, &options->paths[i], 1, take, &sides);
	}
	if (has_all && sides.count < 2)
		report_say(report, STATUS_OWN_FAILURE,
			   "%s: all its runs have the same command and tags; --compare takes two "
			   "files, or one with several commands",
			   *options->paths);
	else if (has_all && check_names(report, &sides))
		conclude(report, &sides);
	for (size_t i = 0; i < sides.count; i++)
		compare_set_free(&sides.list[i]);
}
