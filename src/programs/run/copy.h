/* Writing an instrumented copy of a program, as abi/instrumented_copy.h describes it. */
#ifndef TIMEM_PROGRAMS_RUN_COPY_H
#define TIMEM_PROGRAMS_RUN_COPY_H

#include "base/buf.h"
#include "base/error.h"

/* `words` has timem's command line, each with its NUL. A failure leaves `destination` as it was. */
int copy_write(const char *path, const char *destination, const struct buf *words,
	       struct error *err);

#endif
