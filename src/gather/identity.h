/* Which rank of which launch this process is, from the launcher's variables. */
#ifndef TIMEM_GATHER_IDENTITY_H
#define TIMEM_GATHER_IDENTITY_H

#include "record/ranks.h"

struct identity {
	int rank, size;
	int local_size;       /* the ranks on this node; 0 if the launcher does not say */
	char launch[17];      /* the same on all ranks, and new for each launch */
	char host[HOST_SIZE]; /* safe in a file name */
};

/* Without a launcher it is the only rank. */
void identity_find(struct identity *identity);

#endif
