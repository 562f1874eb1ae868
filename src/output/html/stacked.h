/* Charts over time whose parts add up to a whole. */
#ifndef TIMEM_OUTPUT_HTML_STACKED_H
#define TIMEM_OUTPUT_HTML_STACKED_H

#include "output/html/chart.h"
#include "output/view/resampled_timeline.h"
#include "record/record.h"

/* The wall time: running, waiting for a core, and each cause of waiting. */
void stacked_time(const struct stack *stack, const struct resampled_timeline *resampled,
		  const struct record *record);

/* COLUMN_CPU_PERCENT or COLUMN_MEMORY by program, if several have a history. */
void stacked_programs(const struct stack *stack, const struct resampled_timeline *resampled,
		      const struct costs *costs, enum column column);

#endif
