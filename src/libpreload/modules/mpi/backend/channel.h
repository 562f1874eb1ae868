/* The socket to this rank's timem-mpi, and the messages of abi/finalize.h on it. */
#ifndef TIMEM_LIBPRELOAD_MODULES_MPI_BACKEND_CHANNEL_H
#define TIMEM_LIBPRELOAD_MODULES_MPI_BACKEND_CHANNEL_H

#include <stdbool.h>
#include <stdint.h>

/* No wait for the other side is longer. */
#define CHANNEL_PATIENCE_S 15

struct message {
	char *data; /* from malloc */
	uint64_t len;
};

/* A descriptor, or -1. */
int channel_open(const char *name);
/* Leaves the message empty on failure. */
bool channel_receive(int fd, struct message *message);
bool channel_send(int fd, struct message message);

#endif
