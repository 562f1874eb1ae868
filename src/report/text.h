/* timem's own report. */
#ifndef TIMEM_REPORT_TEXT_H
#define TIMEM_REPORT_TEXT_H

#include "metric/record.h"
#include "report/lines.h"

/* `with_ending` is false under -q, which drops the line that says how a failed command ended. */
void text_report(struct lines *lines, const struct record *record, bool with_ending);

/* How a run or a rank ended; nothing if all went well. `record` has the limits. */
void text_ending(struct buf *text, const struct ending *ending, const struct record *record);

/*
 * Sets `text` to the next warning, with the names of its neighbours that say the same. `*cursor`
 * starts at 0. False if there is none.
 */
bool text_next_warning(struct buf *text, const struct record *record, size_t *cursor);

#endif
