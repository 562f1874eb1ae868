/* A chart of things that each lasted a while, packed into lanes. */
#ifndef TIMEM_OUTPUT_HTML_SPANS_H
#define TIMEM_OUTPUT_HTML_SPANS_H

#include "output/html/chart.h"
#include "record/history.h"

/* Starts zeroed. */
struct spans {
	struct bar {
		double start_s, end_s;
		enum colour colour;
		struct buf label, tip;         /* text */
		const struct history *history; /* to show when it was busy; or NULL */
		size_t lane;
	} * bars;
	size_t count;
};

/* Returns the bar, for its colour and its words; NULL if its times are unknown. */
struct bar *spans_add(struct spans *spans, double start_s, double end_s);

/* Ends a chart that the caller has begun, and frees the spans. */
void spans_draw(struct spans *spans, const struct stack *stack, const char *description);

#endif
