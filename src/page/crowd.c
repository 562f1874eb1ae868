#include "config.h"

#include "page/crowd.h"

#include "page/html.h"
#include "report/course.h"

#include <inttypes.h>

#define MOST_TICKS 10
/* So that one odd member is wide enough to see and to point at. */
#define MOST_SLOTS 256

/* CHART_SLOTS for a number that is out of range. */
static size_t slot_of(const struct crowd *crowd, size_t member)
{
	int64_t place = crowd->number ? crowd->number(crowd->context, member) : (int64_t)member;

	return place >= 0 && place < crowd->size ? (size_t)(place / crowd->per_slot) : CHART_SLOTS;
}

static void add_slot(struct crowd *crowd, int64_t from, int64_t to, const char *first,
		     const char *last)
{
	int64_t base = crowd->first_number;

	if (to - from == 1)
		stack_slot(&crowd->stack, (double)to, "%s %" PRId64 "%s%s", crowd->noun,
			   base + from, first ? ": " : "", first ? first : "");
	else if (first && !same(first, last))
		stack_slot(&crowd->stack, (double)to, "%ss %" PRId64 " to %" PRId64 ": %s to %s",
			   crowd->noun, base + from, base + to - 1, first, last);
	else
		stack_slot(&crowd->stack, (double)to, "%ss %" PRId64 " to %" PRId64 "%s%s",
			   crowd->noun, base + from, base + to - 1, first ? ": " : "",
			   first ? first : "");
}

void crowd_begin(struct crowd *crowd, struct buf *out, const char *label)
{
	const char *first[MOST_SLOTS] = { 0 }, *last[MOST_SLOTS] = { 0 };

	crowd->per_slot = MAX((crowd->size + MOST_SLOTS - 1) / MOST_SLOTS, 1);
	crowd->stack = (struct stack){
		.out = out,
		.axis = axis_to((double)crowd->size, UNIT_COUNT, MOST_TICKS, 1),
		.counts = true,
		.first_number = crowd->first_number,
	};
	for (size_t member = 0; member < crowd->count; member++) {
		size_t slot = slot_of(crowd, member);
		if (slot == CHART_SLOTS)
			continue;
		crowd->missing[slot]--;
		crowd->failures[slot] += crowd->failed && crowd->failed(crowd->context, member);
		last[slot] = crowd->name ? crowd->name(crowd->context, member) : NULL;
		first[slot] = first[slot] ? first[slot] : last[slot];
	}
	for (int64_t from = 0, slot = 0; from < crowd->size; from += crowd->per_slot, slot++) {
		int64_t to = MIN(from + crowd->per_slot, crowd->size);
		crowd->missing[slot] += (double)(to - from);
		add_slot(crowd, from, to, first[slot], last[slot]);
	}
	if (crowd->per_slot > 1)
		html_remark(out, "Each step of a chart covers %" PRId64 " %ss.", crowd->per_slot,
			    crowd->noun);
	stack_begin(&crowd->stack, label);
}

void crowd_chart(const struct crowd *crowd, int figure, const char *title, enum unit unit)
{
	double lowest[MOST_SLOTS], highest[MOST_SLOTS], least = UNMEASURED;
	bool shared = crowd->per_slot > 1;
	struct buf from = { 0 };

	for (size_t slot = 0; slot < MOST_SLOTS; slot++)
		lowest[slot] = highest[slot] = UNMEASURED;
	for (size_t member = 0; member < crowd->count; member++) {
		size_t slot = slot_of(crowd, member);
		double value = plausible(crowd->figure(crowd->context, member, figure));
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
			{ "missing", COLOUR_GREY, CURVE_MARK, crowd->missing, sizeof(double), "" },
			{ "failed", COLOUR_RED, CURVE_MARK, crowd->failures, sizeof(double), "" },
		},
	};
	chart_draw(&crowd->stack, &chart);
	buf_free(&from);
}
