/* How the figures changed from one side to the other. */
#ifndef TIMEM_PROGRAMS_REPORT_COMPARISON_H
#define TIMEM_PROGRAMS_REPORT_COMPARISON_H

#include "base/buf.h"
#include "output/text/lines.h"
#include "programs/report/compare_set.h"

#define SIDES 2

struct change {
	const char *name;
	int metric;                    /* -1 for an event */
	struct welch_sample of[SIDES]; /* a total is a sample of one */
	double amount, percent;        /* from A's mean to B's */
	struct welch welch;
};

/* What one command, in all its runs, took on each side; unmeasured where it did not run. */
struct shift {
	const char *command;
	double of[SIDES];
};

struct comparison {
	struct compare_set sides[SIDES];
	const char *key; /* the figure that the keys of their rosters hold */
	bool of_totals;  /* a side has many commands, as the log of a build does */
	struct change *changes;
	size_t change_count;
	struct buf *warnings;
	size_t warning_count;
	/* With totals: of that figure, the greatest change first. */
	struct shift *shifts;
	size_t shift_count;
};

/* From the sides, which have a record each at least. False if memory runs out. */
bool comparison_conclude(struct comparison *comparison);
/* Frees the sides too. */
void comparison_free(struct comparison *comparison);

static inline char compare_set_letter(int side)
{
	return (char)('A' + side);
}

static inline bool change_exceeds_noise(const struct change *change)
{
	return fabs(change->amount) > change->welch.margin;
}

static inline double shift_amount(const struct shift *shift)
{
	return fold(FOLD_LAST, 0, shift->of[1]) - fold(FOLD_LAST, 0, shift->of[0]);
}

/* Shows `top` of the shifts, or with 0 all. */
void comparison_text(struct lines *lines, const struct comparison *comparison, size_t top);
void comparison_json(struct buf *out, const struct comparison *comparison);
void comparison_csv(struct buf *out, const struct comparison *comparison);

#endif
