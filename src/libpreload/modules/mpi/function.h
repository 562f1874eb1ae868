/* An MPI function, described without mpi.h. */
#ifndef TIMEM_LIBPRELOAD_MODULES_MPI_FUNCTION_H
#define TIMEM_LIBPRELOAD_MODULES_MPI_FUNCTION_H

#include <stdbool.h>
#include <stdint.h>

/*
 * Any argument. MPI's are all integers or pointers, which Linux passes in one register or stack
 * slot each. The upper bits of a narrower integer are undefined.
 */
typedef uintptr_t word;

#define MOST_ARGUMENTS 13

/* What a function does with data. A block is a count of a datatype. */
enum mpi_role {
	ROLE_NONE,
	ROLE_INIT,           /* starts MPI */
	ROLE_BLOCK,          /* moves one block */
	ROLE_BCAST,          /* the root gives one block */
	ROLE_GATHER,         /* each rank gives one block */
	ROLE_SCATTER,        /* the root gives a block for each rank */
	ROLE_ALLTOALL,       /* each rank gives a block for each rank */
	ROLE_REDUCE_SCATTER, /* each rank gives a block for each rank of its own group */
	ROLE_NEIGHBORS,      /* each rank gives a block for each neighbour */
	ROLE_START,          /* moves what persistent requests were made for */
	ROLE_FREE,           /* ends a request */
};

/* The letters of a signature. */
enum mpi_argument {
	ARG_BUFFER = 'b', /* a send buffer that may be MPI_IN_PLACE */
	ARG_COUNT = 'n',  /* 1 if there is none */
	ARG_COUNTS = 'v', /* an array, by rank */
	ARG_TYPE = 't',
	ARG_TYPES = 'w',
	/* These take the place of the four above under MPI_IN_PLACE. */
	ARG_RECEIVE_COUNT = 'N',
	ARG_RECEIVE_COUNTS = 'V',
	ARG_RECEIVE_TYPE = 'T',
	ARG_RECEIVE_TYPES = 'W',
	ARG_PARTITIONS = 'x',
	ARG_PEER = 'p',
	ARG_ROOT = 'r',
	ARG_COMM = 'c',
	ARG_REQUESTS = 'q',
	ARG_NEW_REQUEST = 'Q', /* a persistent one */
};

struct mpi_function {
	const char *name;      /* the one that starts with PMPI_ */
	const char *signature; /* a letter for each argument, or a dot */
	enum mpi_role role;
	bool large; /* its counts are MPI_Count and not int */
};

struct mpi_call {
	const struct mpi_function *function;
	word arguments[MOST_ARGUMENTS];
};

#endif
