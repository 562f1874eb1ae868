/*
 * Where the ranks of one node meet, so that only one of them need touch a shared file system.
 *
 * Each running rank holds a shared lock on one file, which the kernel releases however it ends. So
 * a rank that can get that lock for itself alone knows that it is the last, without anyone waiting
 * for anyone. The file's size counts the ranks that have arrived.
 */
#ifndef TIMEM_GATHER_NODE_RENDEZVOUS_H
#define TIMEM_GATHER_NODE_RENDEZVOUS_H

#include "gather/identity.h"
#include "gather/spool_dir.h"

/* Starts zeroed. */
struct node_rendezvous {
	struct spool_dir dir; /* not open if there is nowhere to meet */
	int lock;
	bool is_first;
};

void rendezvous_join(struct node_rendezvous *rendezvous, const struct identity *identity);

int rendezvous_arrivals(const struct node_rendezvous *rendezvous);

/*
 * Gives up this rank's part in the lock. True if no other holds it; then this rank does, alone,
 * until rendezvous_step_back or rendezvous_close.
 */
bool rendezvous_is_last(struct node_rendezvous *rendezvous);
void rendezvous_step_back(struct node_rendezvous *rendezvous);
void rendezvous_close(struct node_rendezvous *rendezvous);

#endif
