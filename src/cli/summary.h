/* The text that people read after a run, in whichever layout is in force. */
#ifndef TIMEM_CLI_SUMMARY_H
#define TIMEM_CLI_SUMMARY_H

#include "cli/measure/request.h"

/* Says so if the command could not be started. */
void summary_exec_failure(struct buf *out, const struct options *options, enum layout layout,
			  const struct record *record);
void summary_report(struct buf *out, const struct options *options, enum layout layout,
		    const struct record *record, bool colour);
/* --debug: every note of the record. */
void summary_notes(struct buf *out, const struct options *options, const struct record *record);

/* Budgets that are not met, and trouble with a series, where no report on stderr tells of them. */
void summary_alarms(struct buf *out, const struct options *options, const struct record *record);

#endif
