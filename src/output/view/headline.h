/* What the head of the text report and of the page both show, decided once. */
#ifndef TIMEM_OUTPUT_VIEW_HEADLINE_H
#define TIMEM_OUTPUT_VIEW_HEADLINE_H

#include "base/buf.h"
#include "record/record.h"

/* The cores to set the use against: unmeasured if only a launcher was measured. */
double cores_given(const struct record *record);

/* "1.2 of 2 cores busy"; nothing if that is not known. */
void describe_busy_cores(struct buf *text, const struct record *record);

/* True if it is long enough to show. */
bool cpu_wait_is_notable(const struct record *record);
bool throttling_is_notable(const struct record *record);
bool idle_is_notable(const struct record *record);

/* "lock 2.00 s, sleep 300.0 ms". `text` starts empty. */
void describe_waits(struct buf *text, const struct waits *waits);

/* What the tables over ranks and over runs come to; nothing for a record without them. */
void describe_balance(struct buf *text, const struct record *record);
void describe_spread(struct buf *text, const struct record *record);

/* How a run or a rank ended; nothing if all went well. `record` has the limits. */
void exit_describe(struct buf *text, const struct exit_info *exit_info,
		   const struct record *record);

enum outcome {
	OUTCOME_RUNNING,
	OUTCOME_FAILED,
	OUTCOME_STOPPED,
	/* The command itself has nothing to report in these, so the text has no line for them. */
	OUTCOME_OVER_BUDGET,
	OUTCOME_INCOMPLETE,
	OUTCOME_OWN_FAILURE,
	OUTCOME_SUCCEEDED,
	OUTCOME_UNKNOWN,
};

/* How the whole run ended. `text` gets the details. */
enum outcome run_outcome(struct buf *text, const struct record *record);
/* Adds ", rank N on HOST" if the status is that of one of several ranks. Else false. */
bool describe_failed_rank(struct buf *text, const struct record *record);

/*
 * Sets `text` to the next warning, with the names of its neighbours that say the same. `*cursor`
 * starts at 0. False if there is none.
 */
bool next_warning(struct buf *text, const struct record *record, size_t *cursor);

/* "wall_s is 1.52 s, 520.0 ms (52%) over its budget of 1.00 s", and so on. Names are left raw. */
void budget_describe(struct buf *out, const struct budget *budget, const struct record *record);

#endif
