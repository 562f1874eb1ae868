/* What the files of the mpi module's front share. backend.h describes the two layers. */
#ifndef TIMEM_LIBPRELOAD_MODULES_MPI_FRONT_H
#define TIMEM_LIBPRELOAD_MODULES_MPI_FRONT_H

#include "libpreload/module.h"
#include "libpreload/modules/mpi/backend.h"

/*
 * What every hook does: passes the call on, and counts it. `*known` caches the definition of
 * `symbol` that the hook hides. `caller` is the hook's return address.
 */
int intercept(const struct mpi_call *call, const char *symbol, _Atomic(void *) *known,
	      const void *caller);

/* Loads the back end for the MPI that `real_init` has just started; or leaves a note, and NULL. */
const struct mpi_backend *match_backend(const void *real_init, bool for_gather);

#endif
