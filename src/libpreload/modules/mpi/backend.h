/*
 * The mpi module has two layers, since handles and constants differ between MPIs. The front,
 * timem-mpi.so, times the calls and never looks into an argument. A back end, timem-mpi-SONAME.so,
 * is built with the mpi.h of one library and does all that needs it. This is what it offers.
 *
 * Its own calls of MPI are made inside a call of the program's, so they are not counted.
 */
#ifndef TIMEM_LIBPRELOAD_MODULES_MPI_BACKEND_H
#define TIMEM_LIBPRELOAD_MODULES_MPI_BACKEND_H

#include "libpreload/modules/mpi/function.h"

#define BACKEND_SYMBOL "timem_mpi_backend"
/* Raise it with any change of layout or meaning, here or in function.h. */
#define BACKEND_VERSION 1

struct mpi_backend {
	unsigned version;
	const char *soname; /* of the library that it was built for */
	/* False if the loaded library has the right soname, but is another MPI. */
	bool (*fits)(void);
	/* The bytes of a call that has succeeded. */
	uint64_t (*bytes)(const struct mpi_call *call);
	/* Called before a call that frees a request. */
	void (*forget_request)(const struct mpi_call *call);
	/* Called after MPI_Init, to arrange the gather of abi/finalize.h. */
	void (*gather_at_finalize)(const char *socket_name);
};

#endif
