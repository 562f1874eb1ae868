/* A long command, cut down to what tells it from its neighbours in a table. */
#ifndef TIMEM_PROGRAMS_REPORT_LABEL_H
#define TIMEM_PROGRAMS_REPORT_LABEL_H

#include "base/buf.h"

/*
 * Adds a label for commands[index]. Words are quoted as by quote_shell. A compiler's label keeps
 * the source file, a linker's the target, and any other the words that neighbouring commands lack.
 */
void label_add(struct buf *out, const char *const *commands, size_t count, size_t index);

#endif
