/* What the main function of every program needs. */
#ifndef TIMEM_CLI_PROGRAM_H
#define TIMEM_CLI_PROGRAM_H

#include "base/buf.h"
#include "base/error.h"

/* Call first. `name` starts the program's messages. */
void program_begin(const char *name);

/* Writes one message to stderr. */
void program_say(const char *format, ...) PRINTF_LIKE(1, 2);

/* Each returns the status to exit with. The first says how to get help if `is_misuse`. */
int program_fail(const struct error *err, bool is_misuse);
/* Writes the text to stdout, and frees it. */
int program_print(struct buf *text);

/* True if `fd` is a terminal that takes escape codes; and if the user also wants colour. */
bool terminal_takes_escapes(int fd);
bool terminal_takes_colour(int fd);

#endif
