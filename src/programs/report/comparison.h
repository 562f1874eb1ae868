/* How the figures changed from A to B, the two sides of --compare. */
#ifndef TIMEM_PROGRAMS_REPORT_COMPARISON_H
#define TIMEM_PROGRAMS_REPORT_COMPARISON_H

#include "base/buf.h"
#include "output/text/lines.h"
#include "programs/report/compare_set.h"
#include "programs/report/gate.h"

#define SIDES 2

struct figure_change {
	const char *name;
	int metric;                    /* -1 for an event */
	struct welch_sample of[SIDES]; /* a total is a sample of one */
	double amount, percent;        /* from A's mean to B's */
	struct welch welch;
};

/* The sort figure of one command over all its runs, in A and B; unmeasured where it did not run. */
struct command_change {
	const char *command;
	double of[SIDES];
};

struct comparison {
	struct compare_set sides[SIDES]; /* copies, which own nothing */
	const struct gates *gates;
	const char *key; /* the figure of --sort, which the index entries hold as keys */
	bool of_totals;  /* A or B has many commands, as the log of a build does */
	size_t pairs;    /* of runs, if the two sides took turns; else 0 */
	struct figure_change *changes;
	size_t change_count;
	struct buf *warnings;
	size_t warning_count;
	/* Only if `of_totals`. The greatest change comes first. */
	struct command_change *commands;
	size_t command_count;
	struct function_change *functions; /* NULL unless both sides have profiles */
	size_t function_count;
};

/* Fills in the rest from `sides`, which need a record each. False if memory runs out. */
bool comparison_conclude(struct comparison *comparison);
void comparison_free(struct comparison *comparison);

/* NULL if neither side has the figure. */
const struct figure_change *comparison_find(const struct comparison *comparison, const char *name);

static inline bool change_exceeds_noise(const struct figure_change *change)
{
	return fabs(change->amount) > change->welch.margin;
}

static inline double command_change_amount(const struct command_change *change)
{
	return fold(FOLD_LAST, 0, change->of[1]) - fold(FOLD_LAST, 0, change->of[0]);
}

/* Lists the first `top` commands, or all if `top` is 0. */
void comparison_text(struct lines *lines, const struct comparison *comparison, size_t top);
void comparison_json(struct buf *out, const struct comparison *comparison, bool as_line);
/* These take the comparisons of A with each other side. */
void comparison_csv(struct buf *out, const struct comparison *list, size_t count);
void comparison_page(struct buf *out, const struct comparison *list, size_t count);

#endif
