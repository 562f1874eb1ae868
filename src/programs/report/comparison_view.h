/* What the text and the page say of a comparison. */
#ifndef TIMEM_PROGRAMS_REPORT_COMPARISON_VIEW_H
#define TIMEM_PROGRAMS_REPORT_COMPARISON_VIEW_H

#include "programs/report/comparison.h"

struct headline_figure {
	int metric;
	const char *words, *title;
};

#define HEADLINE_FIGURES 3
extern const struct headline_figure headline_figures[HEADLINE_FIGURES];

/* "+12.5%" */
struct quantity signed_percent(double value);

void describe_side(struct buf *text, const struct comparison *comparison, int side);
/* Slower, faster or neither, by wall time. Returns 1, -1 or 0 for those. */
int describe_verdict(struct buf *text, const struct comparison *comparison);
/* The functions that changed most; nothing unless both sides have profiles. */
void describe_functions(struct buf *text, const struct comparison *comparison);
/* What the figures are, and what is known of their noise. */
void describe_method(struct buf *text, const struct comparison *comparison);

/* Returns how many minor rows were left out, which is done only if `folds` is set. */
size_t changes_table(struct table *table, const struct comparison *comparison, bool folds);
/* Each has at most `top` rows, or all if that is 0. */
void function_changes_table(struct table *table, const struct comparison *comparison, size_t top);
/* False if memory runs out. */
bool command_changes_table(struct table *table, const struct comparison *comparison, size_t top);

#endif
