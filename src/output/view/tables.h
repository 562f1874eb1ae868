/* The rows and columns of the tables that both the text report and the page show. */
#ifndef TIMEM_OUTPUT_VIEW_TABLES_H
#define TIMEM_OUTPUT_VIEW_TABLES_H

#include "output/view/table.h"
#include "record/record.h"

/* The cells of a row: those fields of `item` that have a label, its counts and its components. */
void schema_cells(struct table *table, const struct record *record, const struct schema *schema,
		  const void *item);

/* The `most` costliest that took a notable part of the CPU time, or were stages of a pipeline. */
void processes_table(struct table *table, const struct record *record, size_t most);
/* The `most` costliest, then a row for the rest and one for what no sample saw. */
void programs_table(struct table *table, const struct record *record, size_t most);

/* Begins the row of a region. Two spaces before its name mark each level. */
bool frame_row(struct table *table, const struct frame *frame, uint32_t depth);
/* True if some regions are calls of functions. The tree then shows self time too. */
bool regions_have_calls(const struct call_tree *tree);
/*
 * About `most` regions: the longest of the tree, or if flat, the names with the most self time.
 * Returns how many there are to show.
 */
size_t region_table(struct table *table, const struct record *record, bool is_flat, size_t most);
/* The first `most` matches of --functions that are not timed, each with its reason. */
void refusal_table(struct table *table, const struct record *record, size_t most);
/* About `most` of the busiest. */
void thread_table(struct table *table, const struct record *record, size_t most);
void library_call_table(struct table *table, const struct record *record);

/* A figure that is worth a row in a table over ranks or over runs. */
struct summary_row {
	int figure; /* its number, which for a metric is that of enum metric */
	const char *name, *label;
	table_formatter *format;
	struct spread over_ranks;
	struct statistics over_runs;
};

/* True for the few metrics, and figures of ranks, that a terminal shows in such tables. */
bool figure_is_major(int figure);

/* Each fills in the next row, from `*cursor` on, which starts at 0. False after the last. */
bool next_rank_summary(struct summary_row *row, const struct ranks *ranks, size_t *cursor);
bool next_run_summary(struct summary_row *row, const struct record *record, size_t *cursor);

/* The cells of one rank's row, and of one node's. `in_full` is for a page, which has more room. */
void rank_cells(struct table *table, const struct record *record, const struct rank *rank);
void node_cells(struct table *table, const struct node *node, bool in_full);

/* Adds "; " and how the rank ended, if it failed. */
void describe_rank_exit(struct buf *text, const struct record *record, const struct rank *rank);

#endif
