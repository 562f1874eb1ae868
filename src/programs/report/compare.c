/* timem-report --compare. */
#include "config.h"

#include "programs/report/report.h"

#include "programs/report/comparison.h"
#include "record/figure.h"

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

static void write_outputs(struct report *report, const struct comparison *comparison)
{
	struct lines lines = report_lines(report);
	struct buf *out;

	if (lines.out)
		comparison_text(&lines, comparison, report->options->top);
	if ((out = report_output(report, OUTPUT_JSON)))
		comparison_json(out, comparison);
	if (!(out = report_output(report, OUTPUT_CSV)))
		return;
	comparison_csv(out, comparison);
	/* CSV has no place for them. */
	for (size_t i = 0; !lines.out && i < comparison->warning_count; i++)
		report_say(report, 0, "%s", buf_text(&comparison->warnings[i]));
}

static void conclude(struct report *report, struct comparison *comparison)
{
	if (!compare_set_find(&comparison->sides[0], comparison->key) &&
	    !compare_set_find(&comparison->sides[1], comparison->key))
		report_refuse_sort(report);
	else if (!comparison_conclude(comparison))
		report_say(report, STATUS_OWN_FAILURE, "cannot compare: out of memory");
	else
		write_outputs(report, comparison);
}

void report_compare(struct report *report)
{
	const struct report_options *options = report->options;
	struct comparison comparison = { .key = options->sort };
	bool has_both = true;

	for (int i = 0; i < SIDES; i++) {
		struct set_reader reader = { report, &comparison.sides[i] };
		compare_set_init(reader.side, options->paths[i]);
		has_both = has_both && report_read(report, &options->paths[i], 1, take, &reader);
	}
	if (has_both)
		conclude(report, &comparison);
	comparison_free(&comparison);
}
