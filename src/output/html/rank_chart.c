#include "config.h"

#include "output/html/rank_chart.h"

#include "output/html/html.h"
#include "output/view/resampled_timeline.h"

#include <inttypes.h>

#define MOST_TICKS 10
/* So that one odd member is wide enough to see and to point at. */
#define MOST_SLOTS 256

/* CHART_SLOTS for a number that is out of range. */
static size_t slot_of(const struct rank_chart *charts, size_t member)
{
	int64_t place = charts->number ? charts->number(charts->context, member) : (int64_t)member;

	return place >= 0 && place < charts->size ? (size_t)(place / charts->per_slot)
						  : CHART_SLOTS;
}

static void add_slot(struct rank_chart *charts, int64_t from, int64_t to, const char *first,
		     const char *last)
{
	int64_t base = charts->first_number;

	if (to - from == 1)
		stack_slot(&charts->stack, (double)to, "%s %" PRId64 "%s%s", charts->noun,
			   base + from, first ? ": " : "", first ? first : "");
	else if (first && !same(first, last))
		stack_slot(&charts->stack, (double)to, "%ss %" PRId64 " to %" PRId64 ": %s to %s",
			   charts->noun, base + from, base + to - 1, first, last);
	else
		stack_slot(&charts->stack, (double)to, "%ss %" PRId64 " to %" PRId64 "%s%s",
			   charts->noun, base + from, base + to - 1, first ? ": " : "",
			   first ? first : "");
}

void rank_chart_begin(struct rank_chart *charts, struct buf *out, const char *label)
{
	const char *first[MOST_SLOTS] = { 0 }, *last[MOST_SLOTS] = { 0 };

	charts->per_slot = MAX((charts->size + MOST_SLOTS - 1) / MOST_SLOTS, 1);
	charts->stack = (struct stack){
		.out = out,
		.axis = axis_to((double)charts->size, UNIT_COUNT, MOST_TICKS, 1),
		.counts = true,
		.first_number = charts->first_number,
	};
	for (size_t member = 0; member < charts->count; member++) {
		size_t slot = slot_of(charts, member);
		if (slot == CHART_SLOTS)
			continue;
		charts->missing[slot]--;
		charts->failures[slot] += charts->failed && charts->failed(charts->context, member);
		last[slot] = charts->name ? charts->name(charts->context, member) : NULL;
		first[slot] = first[slot] ? first[slot] : last[slot];
	}
	for (int64_t from = 0, slot = 0; from < charts->size; from += charts->per_slot, slot++) {
		int64_t to = MIN(from + charts->per_slot, charts->size);
		charts->missing[slot] += (double)(to - from);
		add_slot(charts, from, to, first[slot], last[slot]);
	}
	if (charts->per_slot > 1)
		html_remark(out, "Each step of a chart covers %" PRId64 " %ss.", charts->per_slot,
			    charts->noun);
	stack_begin(&charts->stack, label);
}

void rank_chart_draw(const struct rank_chart *charts, int figure, const char *title, enum unit unit)
{
	double lowest[MOST_SLOTS], highest[MOST_SLOTS], least = UNMEASURED;
	bool shared = charts->per_slot > 1;
	struct buf from = { 0 };

	for (size_t slot = 0; slot < MOST_SLOTS; slot++)
		lowest[slot] = highest[slot] = UNMEASURED;
	for (size_t member = 0; member < charts->count; member++) {
		size_t slot = slot_of(charts, member);
		double value = plausible(charts->figure(charts->context, member, figure));
		if (slot == CHART_SLOTS)
			continue;
		lowest[slot] = fold(FOLD_MIN, lowest[slot], value);
		highest[slot] = fold(FOLD_MAX, highest[slot], value);
		least = fold(FOLD_MIN, least, value);
	}
	buf_printf(&from, "down to %s", html_figure(least, unit).text);

	enum colour colour = unit == UNIT_BYTES     ? COLOUR_PURPLE
			     : unit == UNIT_SECONDS ? COLOUR_BLUE
						    : COLOUR_TEAL;
	struct chart chart = {
		.title = title,
		.unit = unit,
		.curves = {
			{ shared ? "highest" : "each", colour, shared ? CURVE_FAINT : CURVE_AREA, highest, sizeof(double), NULL },
			{ shared ? "lowest" : NULL, colour, CURVE_AREA, lowest, sizeof(double), buf_text(&from) },
			{ "missing", COLOUR_GREY, CURVE_MARK, charts->missing, sizeof(double), "" },
			{ "failed", COLOUR_RED, CURVE_MARK, charts->failures, sizeof(double), "" },
		},
	};
	chart_draw(&charts->stack, &chart);
	buf_free(&from);
}
