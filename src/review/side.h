/* One side of a comparison: all the records of a file or a directory. */
#ifndef TIMEM_REVIEW_SIDE_H
#define TIMEM_REVIEW_SIDE_H

#include "metric/record.h"
#include "review/roster.h"
#include "review/welch.h"

enum outcome {
	OUTCOME_WHOLE,
	OUTCOME_BROKEN, /* it failed, was interrupted, or lacks ranks */
	OUTCOMES
};

struct side_figure {
	char name[COUNTER_NAME_SIZE];
	struct sample runs[OUTCOMES];
	double total;   /* over the records, as roster_fold has it */
	size_t records; /* that have the figure */
	bool user_only;
};

struct side {
	const char *path;
	struct roster roster;
	struct side_figure *figures; /* the metrics, then the events of any record */
	size_t figure_count;
	size_t runs[OUTCOMES];
	bool has_many_commands, has_many_hosts, has_many_sizes;
	char host[HOST_SIZE]; /* of the first record */
	int size;
};

void side_init(struct side *side, const char *path);
/* `key` is for the roster. */
int side_add(struct side *side, const struct record *record, double key, struct error *err);
void side_free(struct side *side);

/* NULL if it has none of this name. */
struct side_figure *side_find(const struct side *side, const char *name);

/* The runs that are compared: the broken ones only if there are no others. */
static inline enum outcome side_outcome(const struct side *side)
{
	return side->runs[OUTCOME_WHOLE] > 0 ? OUTCOME_WHOLE : OUTCOME_BROKEN;
}

#endif
