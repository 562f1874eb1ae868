/* Brings every rank's record to rank 0 inside MPI_Finalize, as abi/finalize.h describes. */
#ifndef TIMEM_LIBPRELOAD_MODULES_MPI_BACKEND_GATHER_H
#define TIMEM_LIBPRELOAD_MODULES_MPI_BACKEND_GATHER_H

void gather_at_finalize(const char *socket_name);

#endif
