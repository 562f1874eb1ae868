/*
 * Charts in SVG that fit any width without script: text and ticks are placed by percentages, and
 * only the curves are stretched. Those of one stack share their horizontal axis.
 */
#ifndef TIMEM_OUTPUT_HTML_CHART_H
#define TIMEM_OUTPUT_HTML_CHART_H

#include "base/buf.h"
#include "output/html/axis.h"
#include "output/view/table.h"

/* About two pixels each on a wide screen. */
#define CHART_SLOTS 500
#define CHART_CURVES 12

/* Every curve has a value for each slot. */
struct stack {
	struct buf *out;
	struct axis axis;
	/* If the axis counts things, the number of the first; a tick then stands amid its thing. */
	bool counts;
	int first_number;
	size_t slot_count;
	struct buf edges, names; /* for the script */
	double slot_ends[CHART_SLOTS];
};

enum colour {
	COLOUR_BLUE,
	COLOUR_ORANGE,
	COLOUR_GREEN,
	COLOUR_PURPLE,
	COLOUR_TEAL,
	COLOUR_GOLD,
	COLOUR_GREY,
	COLOUR_RED,
};

struct curve {
	const char *label; /* NULL leaves the curve out */
	enum colour colour;
	enum {
		CURVE_AREA,
		CURVE_FAINT,
		CURVE_PART,    /* of the curve before it */
		CURVE_MARK,    /* shades the slots whose count is above zero */
		CURVE_STACKED, /* on top of those of this style before it */
	} style;
	const double *first;
	size_t stride;
	const char *summary; /* what the legend says of it; NULL for its peak */
};

struct chart {
	const char *title;
	enum unit unit;
	const char *suffix; /* of every figure, such as "/s"; or NULL */
	bool fractions;     /* of a count make sense */
	bool zero_matters;  /* a curve is drawn even if it stays at zero */
	double limit;       /* drawn if it is above zero */
	const char *limit_label;
	struct curve curves[CHART_CURVES];
};

/* Adds a slot after the last. Its name is text. */
void stack_slot(struct stack *stack, double end, const char *format, ...) PRINTF_LIKE(3, 4);
void stack_begin(struct stack *stack, const char *label);
void stack_end(struct stack *stack);

/* Leaves out curves that have nothing to show, and the chart if that is all of them. */
void chart_draw(const struct stack *stack, const struct chart *chart);

/* For charts of other kinds: the title, any keys, the plot, the caller's shapes, and the end. */
void chart_begin(const struct stack *stack, const char *title);
void chart_key(const struct stack *stack, enum colour colour, const char *label);
void chart_plot(const struct stack *stack, const char *description, int height);
void chart_levels(struct buf *out, const struct chart *chart, const struct axis *axis);
void chart_end(const struct stack *stack);

#endif
