/* A record as one HTML page that needs nothing else. */
#ifndef TIMEM_PAGE_PAGE_H
#define TIMEM_PAGE_PAGE_H

#include "base/buf.h"
#include "metric/record.h"

void page_of_record(struct buf *out, const struct record *record);

#endif
