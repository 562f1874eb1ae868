#include "config.h"

#include "output/html/parts.h"

#include "output/html/chart.h"
#include "output/html/html.h"
#include "output/html/html_table.h"
#include "output/view/scaling.h"

#define PLOT_HEIGHT 220
#define MOST_TICKS 10
#define MOST_LEVELS 5
/* Where the ideal is far above, the chart ends at this multiple of the best speed-up. */
#define MOST_HEADROOM 4

struct plot {
	struct stack stack;
	struct axis levels;
};

static void add_segment(const struct plot *plot, bool is_ideal, const struct scaling_point *from,
			const struct scaling_point *to)
{
	buf_printf(plot->stack.out,
		   "<line class=\"curve%s c%d\" "
		   "x1=\"%.2f%%\" y1=\"%.2f%%\" x2=\"%.2f%%\" y2=\"%.2f%%\"/>\n",
		   is_ideal ? " ideal" : "", is_ideal ? COLOUR_GREY : COLOUR_BLUE,
		   axis_percent(&plot->stack.axis, from->workers),
		   100 - axis_percent(&plot->levels, from->speedup),
		   axis_percent(&plot->stack.axis, to->workers),
		   100 - axis_percent(&plot->levels, to->speedup));
}

static void add_dot(const struct plot *plot, const char *by, const struct scaling_point *point)
{
	struct buf *out = plot->stack.out;

	buf_printf(out,
		   "<circle class=\"dot c%d\" cx=\"%.2f%%\" "
		   "cy=\"%.2f%%\" r=\"4\"><title>",
		   COLOUR_BLUE, axis_percent(&plot->stack.axis, point->workers),
		   100 - axis_percent(&plot->levels, point->speedup));
	html_printf(out, "%s=%.0f: speed-up %.2f, efficiency %.0f%%", by, point->workers,
		    point->speedup, point->efficiency_percent);
	buf_puts(out, "</title></circle>\n");
}

static void add_chart(struct buf *out, const char *by, const struct scaling_curve *curve)
{
	const struct scaling_point *base = curve->points, *last = &base[curve->count - 1];
	double best = 1;
	struct buf title = { 0 };

	for (const struct scaling_point *point = base; point <= last; point++)
		best = MAX(best, MIN(point->speedup, 1e9));
	double top = MAX(best, MIN(last->workers / base->workers, MOST_HEADROOM * best));
	struct plot plot = { { .out = out,
			       .axis = axis_to(last->workers, UNIT_COUNT, MOST_TICKS, 1) },
			     axis_to(top, UNIT_COUNT, MOST_LEVELS, 0.5) };
	axis_round_up(&plot.levels);
	double ideal = MIN(last->workers / base->workers, plot.levels.end);

	html_printf(&title, "Speed-up by %s", by);
	chart_begin(&plot.stack, buf_text(&title));
	chart_key(&plot.stack, COLOUR_BLUE, "measured");
	chart_key(&plot.stack, COLOUR_GREY, "ideal");
	chart_plot(&plot.stack, buf_text(&title), PLOT_HEIGHT);
	chart_levels(out, &(struct chart){ 0 }, &plot.levels);
	add_segment(&plot, true, base,
		    &(struct scaling_point){ .workers = ideal * base->workers, .speedup = ideal });
	for (const struct scaling_point *point = base; point <= last; point++) {
		if (point < last)
			add_segment(&plot, false, point, point + 1);
		add_dot(&plot, by, point);
	}
	chart_end(&plot.stack);
	buf_free(&title);
}

void part_scaling(struct buf *out, const struct scaling *scaling)
{
	if (scaling->curve_count > 0)
		html_heading(out, "Scaling");
	for (size_t i = 0; i < scaling->curve_count; i++) {
		struct buf text = { 0 };
		struct table table = { 0 };
		scaling_describe(&text, scaling, &scaling->curves[i]);
		html_notice(out, TONE_HINT, "Speed-up", buf_text(&text));
		buf_free(&text);
		add_chart(out, scaling->by, &scaling->curves[i]);
		scaling_table(&table, scaling, &scaling->curves[i]);
		html_table(out, &table,
			   &(struct html_table_style){
				   .names = "workers", .bars = "efficiency", .fixed = true });
	}
}
