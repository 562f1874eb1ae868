/* Whether a command is an MPI program, going by the names of its libraries. */
#ifndef TIMEM_GATHER_DETECT_H
#define TIMEM_GATHER_DETECT_H

#include <stdbool.h>

/* True if a launcher offers this process its one chance to call MPI_Init. */
bool detect_launcher_of_mpi(void);

/* The first looks at a program's file; the second at all of timem's descendants, as they run. */
bool detect_mpi_in_program(const char *command);
bool detect_mpi_in_descendants(void);

#endif
