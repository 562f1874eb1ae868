/* Chooses the back end for the MPI that the program uses. */
#ifndef TIMEM_LIBPRELOAD_MODULES_MPI_MATCH_H
#define TIMEM_LIBPRELOAD_MODULES_MPI_MATCH_H

#include "libpreload/modules/mpi/backend.h"

/* `real_init` has just started MPI. If no back end fits, leaves a note and returns NULL. */
const struct backend *match_backend(const void *real_init, bool for_gather);

#endif
