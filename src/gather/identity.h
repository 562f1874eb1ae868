/* Which rank of which launch this process is, from the launcher's variables. */
#ifndef TIMEM_GATHER_IDENTITY_H
#define TIMEM_GATHER_IDENTITY_H

#include "record/ranks.h"

struct identity {
	int rank, size;
	int local_rank, local_size; /* on this node */
	bool keeps_apart;           /* its neighbours are not known, so it is a node to itself */
	char launch[17];            /* the same on all ranks, and new for each launch */
	char host[HOST_SIZE];       /* fit for a file's name */
};

/* Without a launcher it is the only rank. */
void identity_find(struct identity *identity);

#endif
