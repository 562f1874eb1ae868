/* Charts of one figure over numbered things, such as ranks. Many share a slot. */
#ifndef TIMEM_OUTPUT_HTML_RANK_CHART_H
#define TIMEM_OUTPUT_HTML_RANK_CHART_H

#include "output/html/chart.h"

struct rank_chart {
	const char *noun; /* "rank" */
	int first_number;
	int64_t size; /* how many numbers there are, of which `count` have a member */
	size_t count;
	const void *context;
	/* NULL if the members have the first numbers, in order. */
	int (*number)(const void *context, size_t member);
	/* NULL if a number says it all. */
	const char *(*name)(const void *context, size_t member);
	bool (*failed)(const void *context, size_t member);
	double (*figure)(const void *context, size_t member, int figure);

	struct stack stack;
	int64_t per_slot;
	double missing[CHART_SLOTS], failures[CHART_SLOTS];
};

/* The caller has set all that comes before `stack`, and ends that with stack_end. */
void rank_chart_begin(struct rank_chart *charts, struct buf *out, const char *label);
void rank_chart_draw(const struct rank_chart *charts, int figure, const char *title,
		     enum unit unit);

#endif
