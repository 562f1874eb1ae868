/* Whether a command is an MPI program, going by the names of its libraries. */
#ifndef TIMEM_GATHER_DETECT_H
#define TIMEM_GATHER_DETECT_H

#include <stdbool.h>

/* True if an MPI launcher started this process. MPI_Init then works only once in each rank. */
bool detect_launcher_of_mpi(void);

/* The first reads a program's file; the second, the mappings of timem's running descendants. */
bool detect_mpi_in_program(const char *command);
bool detect_mpi_in_descendants(void);

#endif
