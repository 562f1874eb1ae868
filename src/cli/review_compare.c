#include "config.h"

#include "cli/review_compare.h"

#include "metric/figure.h"
#include "review/comparison.h"

#include <errno.h>

struct filling {
	struct review *review;
	struct side *side;
};

static bool take(void *context, struct record *record, const char *place)
{
	struct filling *filling = context;
	struct error err;

	if (side_add(filling->side, record, figure_value(record, filling->review->options->sort),
		     &err) == 0)
		return true;
	review_say(filling->review, STATUS_OWN_FAILURE, "%s: %s", place, err.text);
	return false;
}

static void write_outputs(struct review *review, const struct comparison *comparison)
{
	struct lines lines = review_lines(review);
	struct buf *out;

	if (lines.out)
		comparison_text(&lines, comparison, review->options->top);
	if ((out = review_output(review, OUTPUT_JSON)))
		comparison_json(out, comparison);
	if (!(out = review_output(review, OUTPUT_CSV)))
		return;
	comparison_csv(out, comparison);
	/* CSV has no place for them. */
	for (size_t i = 0; !lines.out && i < comparison->warning_count; i++)
		review_say(review, 0, "%s", buf_text(&comparison->warnings[i]));
}

static void conclude(struct review *review, struct comparison *comparison)
{
	if (!side_find(&comparison->sides[0], comparison->key) &&
	    !side_find(&comparison->sides[1], comparison->key))
		review_refuse_sort(review);
	else if (!comparison_conclude(comparison))
		review_say(review, STATUS_OWN_FAILURE, "cannot compare: %s", strerror(ENOMEM));
	else
		write_outputs(review, comparison);
}

void review_compare(struct review *review)
{
	const struct review_options *options = review->options;
	struct comparison comparison = { .key = options->sort };
	bool has_both = true;

	for (int i = 0; i < SIDES; i++) {
		struct filling filling = { review, &comparison.sides[i] };
		side_init(filling.side, options->paths[i]);
		has_both = has_both && review_read(review, &options->paths[i], 1, take, &filling);
	}
	if (has_both)
		conclude(review, &comparison);
	comparison_free(&comparison);
}
