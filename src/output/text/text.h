/* timem's own report. */
#ifndef TIMEM_OUTPUT_TEXT_TEXT_H
#define TIMEM_OUTPUT_TEXT_TEXT_H

#include "output/text/lines.h"
#include "record/record.h"

/* `with_exit` is false under -q, which drops the line that says how a failed command ended. */
void text_report(struct lines *lines, const struct record *record, bool with_exit);

/* How a run or a rank ended; nothing if all went well. `record` has the limits. */
void exit_describe(struct buf *text, const struct exit_info *exit_info,
		   const struct record *record);

/*
 * Sets `text` to the next warning, with the names of its neighbours that say the same. `*cursor`
 * starts at 0. False if there is none.
 */
bool text_next_warning(struct buf *text, const struct record *record, size_t *cursor);

#endif
