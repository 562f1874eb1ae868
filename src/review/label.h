/* A long command, cut down to what tells it from its neighbours in a table. */
#ifndef TIMEM_REVIEW_LABEL_H
#define TIMEM_REVIEW_LABEL_H

#include "base/buf.h"
#include "metric/roster.h"

/*
 * Adds the command of one of `count` entries, in about `room` bytes. Of a compiler's, the source
 * and the target are kept; of any other, the words that the entries around it do not share.
 */
void label_add(struct buf *out, const struct roster_entry *entries, size_t count, size_t index,
	       size_t room);

#endif
