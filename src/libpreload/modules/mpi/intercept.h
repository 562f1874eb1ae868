/* What every hook does: pass the call on, and count it. */
#ifndef TIMEM_LIBPRELOAD_MODULES_MPI_INTERCEPT_H
#define TIMEM_LIBPRELOAD_MODULES_MPI_INTERCEPT_H

#include "libpreload/modules/mpi/function.h"

/* `*known` keeps the definition of `symbol` that the hook hides. `caller` is a return address. */
int intercept(const struct call *call, const char *symbol, _Atomic(void *) *known,
	      const void *caller);

#endif
