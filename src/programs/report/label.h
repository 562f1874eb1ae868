/* A long command, cut down to what tells it from its neighbours in a table. */
#ifndef TIMEM_PROGRAMS_REPORT_LABEL_H
#define TIMEM_PROGRAMS_REPORT_LABEL_H

#include "base/buf.h"

/*
 * Adds one of `count` commands, whose words are as quote_shell gives them. Of a compiler's, the
 * source is kept; of a linker's, the target; of any other, the words that those around it do not
 * share.
 */
void label_add(struct buf *out, const char *const *commands, size_t count, size_t index);

#endif
