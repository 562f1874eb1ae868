/* How the time of a command falls as it gets more threads or ranks. */
#ifndef TIMEM_OUTPUT_VIEW_SCALING_H
#define TIMEM_OUTPUT_VIEW_SCALING_H

#include "output/view/table.h"
#include "record/record.h"

/* Starts zeroed, but for `by`. */
struct scaling {
	const char *by; /* the name of what varies */
	struct scaling_run {
		char *command, *other_tags;
		double workers; /* its value of `by` */
		double cores, wall_s, threads;
		size_t curve;
	} * runs;
	size_t run_count;
	bool has_other_values; /* some value is no number of workers */

	/* From scaling_conclude: one for each command and each choice of the other tags. */
	struct scaling_curve {
		struct buf title; /* what tells it from the other curves; safe to print */
		struct scaling_point {
			double workers, wall_s, speedup, efficiency_percent, core_hours;
		} * points; /* at least two, the fewest workers first */
		size_t count;
	} * curves;
	size_t curve_count;
};

/* `value` is the record's value of `by`. One without a complete run is passed over. */
bool scaling_add(struct scaling *scaling, const struct record *record, const char *value);
/* Finds none unless `by` counts threads or ranks, nor if there are very many. Both return false if
 * memory runs out. */
bool scaling_conclude(struct scaling *scaling);
void scaling_free(struct scaling *scaling);

void scaling_table(struct table *table, const struct scaling *scaling,
		   const struct scaling_curve *curve);
/* A sentence on the quickest point, and on how far the efficiency holds. */
void scaling_describe(struct buf *text, const struct scaling *scaling,
		      const struct scaling_curve *curve);

#endif
