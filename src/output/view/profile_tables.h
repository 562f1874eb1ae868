/* What the text report and the page say of a profile. */
#ifndef TIMEM_OUTPUT_VIEW_PROFILE_TABLES_H
#define TIMEM_OUTPUT_VIEW_PROFILE_TABLES_H

#include "output/view/table.h"
#include "record/record.h"

/* "solve (app, solver.c:12)", with a name of about `longest` bytes at most. Safe to print. */
void describe_frame(struct buf *out, const struct frame *frame, size_t longest);

/* How the samples were taken, and how far to trust them. It follows their number. */
void describe_sampling(struct buf *out, const struct record *record);

/* The cells of a function's row. `whole_s` is the profile's CPU time. */
void function_cells(struct table *table, const struct record *record,
		    const struct profile_function *function, double whole_s);

/* The `most` with the most self time, and a row for the rest. */
void hot_functions_table(struct table *table, const struct record *record, size_t most);
/* Python functions, each with the native code that it called. */
void python_functions_table(struct table *table, const struct record *record, size_t most);
/* If threads waited notably: the job's own functions that did, and the calls in which. */
void waiting_functions_table(struct table *table, const struct record *record, size_t most);

#endif
