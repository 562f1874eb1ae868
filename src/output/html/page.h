/* A record as one HTML page that needs nothing else. */
#ifndef TIMEM_OUTPUT_HTML_PAGE_H
#define TIMEM_OUTPUT_HTML_PAGE_H

#include "base/buf.h"
#include "record/record.h"

void page_of_record(struct buf *out, const struct record *record);

#endif
