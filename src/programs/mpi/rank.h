/* timem-mpi as one rank: run the command, hand in the record, and report if that falls to it. */
#ifndef TIMEM_PROGRAMS_MPI_RANK_H
#define TIMEM_PROGRAMS_MPI_RANK_H

#include "cli/measure/options.h"
#include "gather/identity.h"

/* Returns the status to exit with. `fatal_signal` gets the signal to die of instead, or 0. */
int rank_main(const struct options *options, const struct identity *identity, int *fatal_signal);

#endif
