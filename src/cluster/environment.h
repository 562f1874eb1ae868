/* The variables of a process: `environment` is the text of its environ file, or NULL for our own.
 */
#ifndef TIMEM_CLUSTER_ENVIRONMENT_H
#define TIMEM_CLUSTER_ENVIRONMENT_H

#include "base/buf.h"
#include "base/unmeasured.h"

/* NULL if it is unset or empty, or if `name` is NULL. */
const char *environment_text(const struct buf *environment, const char *name);

/* A whole number; otherwise unmeasured. */
double environment_number(const struct buf *environment, const char *name);

/* The same, but 0 is unmeasured too: in a request it means no limit. */
double environment_amount(const struct buf *environment, const char *name);

#endif
