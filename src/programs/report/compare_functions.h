/* Which functions took more or less time in B than in A, where both have profiles. */
#ifndef TIMEM_PROGRAMS_REPORT_COMPARE_FUNCTIONS_H
#define TIMEM_PROGRAMS_REPORT_COMPARE_FUNCTIONS_H

#include "record/record.h"

/* The self times of the functions of some runs. Starts zeroed. */
struct function_times {
	struct call_tree functions;
	double runs;     /* that had a profile */
	double cpu_s;    /* of all those */
	double period_s; /* the longest between samples */
};

/* False if memory runs out. */
bool function_times_add(struct function_times *times, const struct record *run);
void function_times_free(struct function_times *times);

struct function_change {
	const struct frame *frame;
	double of[2];  /* seconds of self time in A and in B */
	double margin; /* of the change */
};

/*
 * The functions whose mean, or else whose total, changed notably and beyond noise, the greatest
 * increase first. The list is to be freed; NULL if memory runs out.
 */
struct function_change *function_changes(const struct function_times *a,
					 const struct function_times *b, bool of_totals,
					 size_t *count);

#endif
