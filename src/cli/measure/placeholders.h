/* Output names with placeholders: %p pid, %j job, %r rank, %s size, %m command's MD5, %h host. */
#ifndef TIMEM_CLI_MEASURE_PLACEHOLDERS_H
#define TIMEM_CLI_MEASURE_PLACEHOLDERS_H

#include "base/buf.h"

#include <sys/types.h>

/* True if the pattern has one of the placeholders in `letters`. */
bool placeholders_have(const char *pattern, const char *letters);

#define PLACEHOLDERS "pjrsmh"

/* "%%" is a percent sign, and so is a "%" that starts no placeholder. The pid 0 leaves "%p". */
void placeholders_expand(struct buf *out, const char *pattern, char *const *command, pid_t pid);

#endif
