#include "config.h"

#include "output/html/spans.h"

#include "output/html/html.h"
#include "output/view/lanes.h"
#include "output/view/resampled_timeline.h"

#include <stdlib.h>

/* In pixels. Lanes get thinner, and lose their labels, to stay within the height. */
#define LANE_HEIGHT 18
#define LEAST_LABELLED_HEIGHT 14
#define MOST_HEIGHT 420
/* In percent of the width. */
#define NARROWEST_BAR 0.15
#define NARROWEST_WITH_RESTS 1
#define WIDTH_OF_LETTER 0.75

#define MOST_RESTS 32
#define LEAST_REST 0.15
#define PALEST 0.8

struct bar *spans_add(struct spans *spans, double start_s, double end_s)
{
	if (!(plausible_seconds(start_s) <= plausible_seconds(end_s)))
		return NULL;
	return APPEND(spans->bars, spans->count,
		      (struct bar){ .start_s = start_s, .end_s = end_s });
}

/* Of two that start together the longer is likely the parent, and belongs above. */
static int by_start(const void *left, const void *right)
{
	const struct bar *a = left, *b = right;

	if (a->start_s != b->start_s)
		return a->start_s < b->start_s ? -1 : 1;
	return (a->end_s < b->end_s) - (a->end_s > b->end_s);
}

/* The less of a core it used, the paler. */
static void add_rests(struct buf *out, const struct bar *bar)
{
	struct history_point before = { bar->start_s, 0, 0 };
	double length = bar->end_s - bar->start_s;

	for (size_t i = 0; i < MIN(bar->history->count, MOST_RESTS);
	     before = bar->history->points[i++]) {
		const struct history_point *point = &bar->history->points[i];
		double from = MAX(before.time_s, bar->start_s), to = MIN(point->time_s, bar->end_s);
		double rest = 1 - (point->cpu_s - before.cpu_s) / (point->time_s - before.time_s);
		if (to > from && rest > LEAST_REST)
			buf_printf(out,
				   "<rect class=\"rest\" x=\"%.2f%%\" width=\"%.2f%%\" "
				   "height=\"100%%\" opacity=\"%.1f\"/>",
				   100 * (from - bar->start_s) / length, 100 * (to - from) / length,
				   PALEST * MIN(rest, 1));
	}
}

/* An inner <svg> clips the label to the bar. */
static void add_bar(const struct stack *stack, const struct bar *bar, double height)
{
	struct buf *out = stack->out;
	double from = MIN(axis_percent(&stack->axis, bar->start_s), 100 - NARROWEST_BAR);
	double width = MAX(axis_percent(&stack->axis, bar->end_s) - from, NARROWEST_BAR);
	double room = width / WIDTH_OF_LETTER / (double)(bar->label.len + 1);

	buf_printf(out,
		   "<svg class=\"span c%d%s\" x=\"%.2f%%\" y=\"%.1f\" width=\"%.2f%%\" "
		   "height=\"%.1f\">"
		   "<title>",
		   bar->colour, bar->history ? " rests" : "", from, (double)bar->lane * height,
		   width, height - (height >= 4) - (height >= LEAST_LABELLED_HEIGHT));
	html_text(out, buf_text(&bar->tip));
	buf_puts(out, "</title><rect width=\"100%\" height=\"100%\"/>");
	if (bar->history && width >= NARROWEST_WITH_RESTS)
		add_rests(out, bar);
	if (height >= LEAST_LABELLED_HEIGHT && room >= 1) {
		buf_printf(out, "<text%s x=\"4\" y=\"50%%\" dy=\"4\">",
			   room < 3.5 ? " class=\"tight\"" : "");
		html_text(out, buf_text(&bar->label));
		buf_puts(out, "</text>");
	}
	buf_puts(out, "</svg>\n");
}

void spans_draw(struct spans *spans, const struct stack *stack, const char *description)
{
	struct lanes lanes = { 0 };

	if (spans->count > 0)
		qsort(spans->bars, spans->count, sizeof(*spans->bars), by_start);
	for (size_t i = 0; i < spans->count; i++)
		spans->bars[i].lane =
			lanes_place(&lanes, spans->bars[i].start_s, spans->bars[i].end_s);

	size_t lane_count = MAX(lanes.count, 1);
	double height = (double)MAX(MIN(LANE_HEIGHT, MOST_HEIGHT / lane_count), 1);
	chart_plot(stack, description, (int)(height * (double)lane_count));
	for (size_t i = 0; i < spans->count; i++) {
		add_bar(stack, &spans->bars[i], height);
		buf_free(&spans->bars[i].label);
		buf_free(&spans->bars[i].tip);
	}
	chart_end(stack);
	lanes_free(&lanes);
	free(spans->bars);
}
