/* Charts of one figure over numbered things, such as ranks. Many share a slot. */
#ifndef TIMEM_PAGE_CROWD_H
#define TIMEM_PAGE_CROWD_H

#include "page/chart.h"

struct crowd {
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
void crowd_begin(struct crowd *crowd, struct buf *out, const char *label);
void crowd_chart(const struct crowd *crowd, int figure, const char *title, enum unit unit);

#endif
