/* timem-mpi's end of --gather=mpi, as abi/finalize.h describes it. */
#ifndef TIMEM_GATHER_FINALIZE_H
#define TIMEM_GATHER_FINALIZE_H

#include "base/error.h"
#include "record/record.h"

/* Listens, and puts the address into the environment. Returns the socket, or -1. */
int finalize_listen(struct error *err);

/* Accepts the connection of the command's mpi module; -1 if the peer is another user. */
int finalize_accept(int listener);

/*
 * Sends the rank's record, or with NULL declines, and closes the connection. Returns true if the
 * gather succeeded; then rank 0 has every record in `job`.
 */
bool finalize_exchange(int connection, const struct record *own, struct record *job);

#endif
