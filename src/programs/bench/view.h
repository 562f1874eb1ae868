/* What the text and the page show: the answer, remarks on it, and two tables. */
#ifndef TIMEM_PROGRAMS_BENCH_VIEW_H
#define TIMEM_PROGRAMS_BENCH_VIEW_H

#include "programs/bench/results.h"

/* The text is safe to print. */
typedef void sentence_callback(void *context, const char *label, const char *text);

/* Calls `say` for each sentence, with no label. The first is the one that matters most. */
void view_answer(const struct results *results, sentence_callback *say, void *context);

/* How the runs were made, under the label RUNS_LABEL, and then each reason for doubt. */
#define RUNS_LABEL "runs"
void view_remarks(const struct results *results, sentence_callback *say, void *context);

/* Each has a row for each command: its wall time, and the other figures. */
void view_times(struct table *table, const struct results *results);
void view_costs(struct table *table, const struct results *results);
/* What they need said; or NULL. */
const char *view_legend(const struct results *results);

/* In the unit of --time-unit. */
table_formatter *view_time_format(const struct results *results);

#endif
