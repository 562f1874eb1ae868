#include "config.h"

#include "output/html/chart.h"

#include "output/html/html.h"
#include "output/html/html_table.h"
#include "output/view/resampled_timeline.h"

#include <stdio.h>

#define PLOT_HEIGHT 96
#define MOST_LEVELS 5
/* A limit this many times the peak would flatten the curves, and stays in the legend. */
#define FAR_LIMIT 5
/* Things up to this number get a bar each. */
#define MOST_BARS 100
#define BAR_GAP 0.12

void stack_slot(struct stack *stack, double end, const char *format, ...)
{
	struct buf name = { 0 };

	if (stack->slot_count == CHART_SLOTS)
		return;
	BUF_ADD_ARGUMENTS(&name, format);
	html_text(&stack->names, buf_text(&name));
	buf_putc(&stack->names, '\n');
	buf_free(&name);
	stack->slot_ends[stack->slot_count] = axis_percent(&stack->axis, end);
	buf_printf(&stack->edges, "%s\n",
		   units_plain(stack->slot_ends[stack->slot_count++], 2).text);
}

void stack_begin(struct stack *stack, const char *label)
{
	buf_printf(stack->out,
		   "<div class=\"stack\" tabindex=\"0\" role=\"group\" aria-label=\"%s\" "
		   "data-ends=\"%s\" data-names=\"%s\">\n",
		   label, buf_text(&stack->edges), buf_text(&stack->names));
}

void stack_end(struct stack *stack)
{
	buf_puts(stack->out, "</div>\n");
	buf_free(&stack->edges);
	buf_free(&stack->names);
}

void chart_begin(const struct stack *stack, const char *title)
{
	buf_printf(stack->out, "<figure><figcaption><b>%s</b>", title);
}

void chart_key(const struct stack *stack, enum colour colour, const char *label)
{
	buf_printf(stack->out, " <span class=\"key c%d\">", colour);
	html_text(stack->out, label);
	buf_puts(stack->out, "</span>");
}

static void add_tick(const struct stack *stack, double value, const char *class)
{
	double at = axis_percent(&stack->axis, value - stack->first_number + 0.5 * stack->counts);

	if (!stack->counts)
		buf_printf(stack->out, "<line x1=\"%.2f%%\" x2=\"%.2f%%\" y2=\"100%%\"/>", at, at);
	buf_printf(stack->out, "<text class=\"%s\" x=\"%.2f%%\" y=\"100%%\" dy=\"15\">%s</text>",
		   class, at, axis_label(&stack->axis, value).text);
}

void chart_plot(const struct stack *stack, const char *description, int height)
{
	const struct axis *axis = &stack->axis;
	int steps = axis_steps(axis);

	buf_printf(stack->out,
		   "</figcaption>\n<div class=\"plot\"><svg width=\"100%%\" height=\"%d\" "
		   "role=\"img\" aria-label=\"%s\">",
		   height, description);
	for (int i = 0; i <= steps; i++) {
		double value = i * axis->step;
		if (value >= stack->first_number &&
		    (!stack->counts || value < axis->end + stack->first_number))
			add_tick(stack, value, i % 2 && steps > 4 ? "x odd" : "x");
	}
	buf_putc(stack->out, '\n');
}

void chart_end(const struct stack *stack)
{
	buf_puts(stack->out, "</svg></div></figure>\n");
}

static double value_at(const struct curve *curve, size_t slot)
{
	return plausible(stride_at(curve->first, curve->stride, slot));
}

static double peak_of(const struct stack *stack, const struct curve *curve)
{
	double peak = UNMEASURED;

	for (size_t slot = 0; curve->label && slot < stack->slot_count; slot++)
		peak = fold(FOLD_MAX, peak, value_at(curve, slot));
	return peak;
}

static struct quantity figure_of(const struct chart *chart, double value)
{
	struct quantity figure =
		chart->fractions ? units_plain(value, 2) : html_figure(value, chart->unit);
	size_t len = strlen(figure.text);

	snprintf(figure.text + len, sizeof(figure.text) - len, "%s",
		 chart->suffix ? chart->suffix : "");
	return figure;
}

static void add_key(const struct stack *stack, const struct chart *chart, const struct curve *curve)
{
	struct buf *out = stack->out;

	buf_printf(out, " <span class=\"key c%d%s\" data-values=\"", curve->colour,
		   curve->style == CURVE_FAINT ? " faint" : "");
	for (size_t slot = 0; slot < stack->slot_count; slot++) {
		double value = value_at(curve, slot);
		if (curve->style == CURVE_MARK)
			buf_printf(out, "%s\n", value > 0 ? table_whole(value).text : "");
		else
			buf_printf(out, "%s\n",
				   measured(value) ? figure_of(chart, value).text : "not measured");
	}
	buf_puts(out, "\"><span>");
	html_text(out, curve->label);
	buf_puts(out, "</span>");
	if (!curve->summary)
		buf_printf(out, " <i>up to %s</i>", figure_of(chart, peak_of(stack, curve)).text);
	else if (*curve->summary)
		buf_printf(out, " <i>%s</i>", curve->summary);
	buf_puts(out, "</span>");
}

/* Steps, since a value holds for all of its slot. The plot is 10,000 wide and 1,000 high. */
static void add_steps(const struct stack *stack, const struct curve *curve, const struct axis *axis,
		      bool filled)
{
	struct buf *out = stack->out;
	bool bars = stack->counts && stack->slot_count <= MOST_BARS, open = false;

	for (size_t slot = 0; slot < stack->slot_count; slot++) {
		double from = 100 * (slot > 0 ? stack->slot_ends[slot - 1] : 0);
		double to = 100 * stack->slot_ends[slot], gap = bars ? BAR_GAP * (to - from) : 0;
		double value = value_at(curve, slot);
		if (curve->style == CURVE_MARK)
			value = value > 0 ? axis->end : UNMEASURED;
		if (open && (bars || !measured(value))) {
			buf_puts(out, filled ? "V1000Z" : "");
			open = false;
		}
		if (!measured(value))
			continue;
		if (!open)
			buf_printf(out, filled ? "M%.0f 1000V" : "M%.0f ", from + gap);
		else
			buf_putc(out, 'V');
		buf_printf(out, "%.0fH%.0f", 1000 - 10 * axis_percent(axis, value), to - gap);
		open = true;
	}
	buf_puts(out, open && filled ? "V1000Z" : "");
}

static void add_curve(const struct stack *stack, const struct curve *curve, const struct axis *axis)
{
	static const char classes[][12] = { "area", "area faint", "area part", "mark",
					    "area solid" };

	buf_printf(stack->out, "<path class=\"%s c%d\" d=\"", classes[curve->style], curve->colour);
	add_steps(stack, curve, axis, true);
	if (curve->style == CURVE_AREA || curve->style == CURVE_FAINT) {
		buf_printf(stack->out, "\"/><path class=\"edge%s c%d\" d=\"",
			   curve->style == CURVE_FAINT ? " faint" : "", curve->colour);
		add_steps(stack, curve, axis, false);
	}
	buf_puts(stack->out, "\"/>\n");
}

void chart_levels(struct buf *out, const struct chart *chart, const struct axis *axis)
{
	for (int i = 0; i <= axis_steps(axis); i++) {
		double at = 100 - axis_percent(axis, i * axis->step);
		buf_printf(out,
			   "<line x2=\"100%%\" y1=\"%.2f%%\" y2=\"%.2f%%\"/>"
			   "<text class=\"y\" x=\"-7\" y=\"%.2f%%\" dy=\"4\">%s%s</text>",
			   at, at, at, axis_label(axis, i * axis->step).text,
			   i > 0 && chart->suffix && !chart->fractions ? chart->suffix : "");
	}
}

static struct axis fit_levels(const struct chart *chart, double top)
{
	double finest = chart->unit == UNIT_SECONDS ? 1e-5 : chart->fractions ? 0.01 : 1;
	struct axis axis = axis_to(chart->unit == UNIT_PERCENT && top == 0 ? 100 : top, chart->unit,
				   MOST_LEVELS, finest);

	axis_round_up(&axis);
	return axis;
}

/* Sets `tops` to the sum of the stacked curves among the first `count`, and gives that as a curve.
 */
static struct curve stack_up(const struct stack *stack, const struct curve *const *curves,
			     size_t count, double *tops)
{
	struct curve top = *curves[count - 1];

	for (size_t slot = 0; slot < stack->slot_count; slot++) {
		tops[slot] = UNMEASURED;
		for (size_t i = 0; i < count; i++)
			if (curves[i]->style == CURVE_STACKED)
				tops[slot] = fold(FOLD_SUM, tops[slot], value_at(curves[i], slot));
	}
	top.first = tops;
	top.stride = sizeof(*tops);
	return top;
}

/* The stacked ones come first and from the top down, so that each covers the one above. */
static void add_curves(const struct stack *stack, const struct curve *const *curves, size_t count,
		       const struct axis *axis)
{
	double tops[CHART_SLOTS];

	for (size_t i = count; i > 0; i--) {
		if (curves[i - 1]->style != CURVE_STACKED)
			continue;
		struct curve top = stack_up(stack, curves, i, tops);
		add_curve(stack, &top, axis);
	}
	for (size_t i = 0; i < count; i++)
		if (curves[i]->style != CURVE_STACKED)
			add_curve(stack, curves[i], axis);
}

void chart_draw(const struct stack *stack, const struct chart *chart)
{
	const struct curve *shown[CHART_CURVES];
	struct buf *out = stack->out;
	double peak = 0, limit = plausible(chart->limit);
	size_t count = 0;
	char description[128];

	for (const struct curve *curve = chart->curves; curve < chart->curves + CHART_CURVES;
	     curve++) {
		double highest = peak_of(stack, curve);
		if (highest > 0 ||
		    (highest == 0 && chart->zero_matters && curve->style == CURVE_AREA))
			shown[count++] = curve;
		if (highest > peak && curve->style != CURVE_MARK)
			peak = highest;
	}
	if (count > 0) {
		double tops[CHART_SLOTS];
		struct curve top = stack_up(stack, shown, count, tops);
		peak = fold(FOLD_MAX, peak, peak_of(stack, &top));
	}
	if (peak == 0 && (count == 0 || !chart->zero_matters))
		return;
	bool limit_fits = limit > 0 && limit <= FAR_LIMIT * MAX(peak, chart->fractions);
	struct axis axis = fit_levels(chart, limit_fits ? MAX(peak, limit) : peak);

	chart_begin(stack, chart->title);
	for (size_t i = 0; i < count; i++)
		add_key(stack, chart, shown[i]);
	if (limit > 0)
		buf_printf(out, " <span class=\"key limit\">%s <i>%s%s</i></span>",
			   chart->limit_label, figure_of(chart, limit).text,
			   limit_fits ? "" : ", above the chart");
	snprintf(description, sizeof(description), "%s, up to %s", chart->title,
		 figure_of(chart, peak).text);
	chart_plot(stack, description, PLOT_HEIGHT);
	chart_levels(out, chart, &axis);
	buf_puts(out, "\n<svg viewBox=\"0 0 10000 1000\" preserveAspectRatio=\"none\">\n");
	add_curves(stack, shown, count, &axis);
	if (limit_fits)
		buf_printf(out, "<path class=\"limit\" d=\"M0 %.0fH10000\"/>",
			   1000 - 10 * axis_percent(&axis, limit));
	buf_puts(out, "</svg>");
	chart_end(stack);
}
