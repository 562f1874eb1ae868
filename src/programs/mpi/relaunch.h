/*
 * A series of whole launches: timem-mpi --repeat 5 mpirun -n 8 timem-mpi ./app
 *
 * A launcher lets each rank call MPI_Init once, so an MPI program can be repeated only from
 * outside. The inner timem-mpi is told to leave the job's record in a private directory, and that
 * record takes the place of the outer one's measurement of the launcher.
 */
#ifndef TIMEM_PROGRAMS_MPI_RELAUNCH_H
#define TIMEM_PROGRAMS_MPI_RELAUNCH_H

#include "cli/measure/options.h"
#include "gather/identity.h"

#define RELAUNCH_ADVICE                                                                   \
	"a launch can start an MPI program only once; repeat the launch instead, as in: " \
	"timem-mpi --repeat 5 mpirun -n 8 timem-mpi ./app"

bool relaunch_is_meant(const struct options *options, const struct identity *identity);

/* Like measure_and_report. */
int relaunch_main(struct options *options, const struct identity *identity, int *fatal_signal);

#endif
