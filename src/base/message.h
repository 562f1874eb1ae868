/* A program's own messages, which go to stderr. */
#ifndef TIMEM_BASE_MESSAGE_H
#define TIMEM_BASE_MESSAGE_H

#include "base/buf.h"

extern const char *message_program;
/* GNU time passes a name's bytes through as they are. Otherwise control characters are escaped. */
extern bool message_is_raw;

/* Adds "PROGRAM: text" and a newline. */
void message_add(struct buf *out, const char *format, ...) PRINTF_LIKE(2, 3);

#endif
