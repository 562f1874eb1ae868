/* Reports as one HTML page that needs nothing else. */
#ifndef TIMEM_PAGE_PAGE_H
#define TIMEM_PAGE_PAGE_H

#include "base/buf.h"
#include "metric/record.h"
#include "metric/roster.h"

void page_of_record(struct buf *out, const struct record *record);

/* Many records, as a table that sorts. Of a great many, it holds the highest of each column. */
void page_of_roster(struct buf *out, const struct roster *roster);

#endif
