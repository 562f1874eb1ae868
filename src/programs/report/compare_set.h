/* One side of a comparison: all the records of a file or a directory. */
#ifndef TIMEM_PROGRAMS_REPORT_COMPARE_SET_H
#define TIMEM_PROGRAMS_REPORT_COMPARE_SET_H

#include "programs/report/record_index.h"
#include "programs/report/welch.h"
#include "record/record.h"

enum outcome {
	OUTCOME_WHOLE,
	OUTCOME_BROKEN, /* it failed, was interrupted, or lacks ranks */
	OUTCOMES
};

struct compare_figure {
	char name[COUNTER_NAME_SIZE];
	struct welch_sample runs[OUTCOMES];
	double total;   /* over the records, as record_index_fold has it */
	size_t records; /* that have the figure */
	bool user_only;
};

struct compare_set {
	const char *path;
	struct record_index index;
	struct compare_figure *figures; /* the metrics, then the events of any record */
	size_t figure_count;
	size_t runs[OUTCOMES];
	bool has_many_commands, has_many_hosts, has_many_sizes;
	char host[HOST_SIZE]; /* of the first record */
	int size;
};

void compare_set_init(struct compare_set *side, const char *path);
/* `key` is for the roster. */
int compare_set_add(struct compare_set *side, const struct record *record, double key,
		    struct error *err);
void compare_set_free(struct compare_set *side);

/* NULL if it has none of this name. */
struct compare_figure *compare_set_find(const struct compare_set *side, const char *name);

/* The runs that are compared: the broken ones only if there are no others. */
static inline enum outcome compare_set_outcome(const struct compare_set *side)
{
	return side->runs[OUTCOME_WHOLE] > 0 ? OUTCOME_WHOLE : OUTCOME_BROKEN;
}

#endif
