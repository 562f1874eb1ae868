/*
 * The bytes of a call are the data that the calling rank gives it to send: the size of its send
 * buffer, without gaps, however many ranks get a copy. Receiving counts nothing, so that a sum over
 * ranks has each message once. One-sided and file calls have no partner to count for them, and
 * count what they ask to move in either direction. A persistent request counts at each start.
 */
#ifndef TIMEM_LIBPRELOAD_MODULES_MPI_BACKEND_BYTES_H
#define TIMEM_LIBPRELOAD_MODULES_MPI_BACKEND_BYTES_H

#include "libpreload/modules/mpi/function.h"

uint64_t bytes_of_call(const struct call *call);
void bytes_forget_request(const struct call *call);

#endif
