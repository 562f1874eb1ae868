/* The one symbol that a back end exports. */
#include "config.h"

#include "libpreload/module.h"
#include "libpreload/modules/mpi/backend/entry.h"

#include <mpi.h>

#ifndef BUILT_FOR
#define BUILT_FOR ""
#endif

/*
 * Open MPI 1.10 and the MPICH family share the soname libmpi.so.12. A back end for Open MPI needs
 * no check: it does not load without that library's variables.
 */
#ifdef OPEN_MPI
static bool fits(void)
{
	return true;
}
#else
extern const char ompi_mpi_comm_world __attribute__((weak));

static bool fits(void)
{
	return &ompi_mpi_comm_world == NULL;
}
#endif

HOOK const struct mpi_backend timem_mpi_backend = {
	.version = BACKEND_VERSION,
	.soname = BUILT_FOR,
	.fits = fits,
	.bytes = bytes_of_call,
	.forget_request = bytes_forget_request,
	.gather_at_finalize = gather_at_finalize,
};
