/* A record as one run of bytes, for this same process to read back. */
#ifndef TIMEM_RECORD_PACK_H
#define TIMEM_RECORD_PACK_H

#include "base/buf.h"
#include "record/record.h"

/* Of one run: a series and budgets are left out. */
void pack_record(struct buf *out, const struct record *record);

/*
 * Makes a record of the bytes at `*cursor`, and moves that past them. If memory runs out it returns
 * false, and the record is only fit to be freed.
 */
bool unpack_record(struct record *record, const char **cursor);

#endif
