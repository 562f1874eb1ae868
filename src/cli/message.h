/* timem's own messages on stderr. */
#ifndef TIMEM_CLI_MESSAGE_H
#define TIMEM_CLI_MESSAGE_H

#include "cli/measure/options.h"

/* Adds "PROGRAM: text" and a newline. */
void message_add(struct buf *out, const struct options *options, const char *format, ...)
	PRINTF_LIKE(3, 4);

/* Writes to stderr, and empties `text`. If that fails there is nowhere left to say so. */
void message_flush(struct buf *text);

#endif
