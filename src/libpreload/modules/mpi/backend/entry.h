/* The functions that entry.c puts into the back end's table. backend.h describes them. */
#ifndef TIMEM_LIBPRELOAD_MODULES_MPI_BACKEND_ENTRY_H
#define TIMEM_LIBPRELOAD_MODULES_MPI_BACKEND_ENTRY_H

#include "libpreload/modules/mpi/backend.h"

uint64_t bytes_of_call(const struct mpi_call *call);
void bytes_forget_request(const struct mpi_call *call);
void gather_at_finalize(const char *socket_name);

#endif
