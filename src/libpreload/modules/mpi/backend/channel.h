/* The socket to this rank's timem-mpi, and the messages of abi/finalize.h on it. */
#ifndef TIMEM_LIBPRELOAD_MODULES_MPI_BACKEND_CHANNEL_H
#define TIMEM_LIBPRELOAD_MODULES_MPI_BACKEND_CHANNEL_H

#include <stdbool.h>
#include <stdint.h>

/* The longest wait for timem-mpi. */
#define CHANNEL_TIMEOUT_S 15

struct channel_message {
	char *data; /* from malloc */
	uint64_t len;
};

/* A descriptor, or -1. */
int channel_open(const char *name);
/* Leaves the message empty on failure. */
bool channel_receive(int fd, struct channel_message *message);
bool channel_send(int fd, struct channel_message message);

#endif
