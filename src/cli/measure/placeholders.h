/*
 * Output names with placeholders: %p pid, %j job, %A array, %a index in it, %r rank, %s size,
 * %m command's MD5, %h host.
 */
#ifndef TIMEM_CLI_MEASURE_PLACEHOLDERS_H
#define TIMEM_CLI_MEASURE_PLACEHOLDERS_H

#include "base/buf.h"

#include <sys/types.h>

/* True if the pattern has one of the placeholders in `letters`. */
bool placeholders_have(const char *pattern, const char *letters);

/* One of these in the name of -o asks for the original timem's JSON. */
#define PLACEHOLDERS_OF_ORIGINAL "pjrsmh"
#define PLACEHOLDERS PLACEHOLDERS_OF_ORIGINAL "Aa"

/* Says on stderr if the pattern has something that only looks like a placeholder. */
void placeholders_warn_of_unknown(const char *pattern);

/* "%%" is a percent sign, and so is a "%" that starts no placeholder. The pid 0 leaves "%p". */
void placeholders_expand(struct buf *out, const char *pattern, char *const *command, pid_t pid);

#endif
