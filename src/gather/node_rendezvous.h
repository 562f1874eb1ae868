/*
 * A local directory for the ranks of one node, so that only one of them need touch a shared file
 * system.
 *
 * Each running rank holds a shared flock on one file, which the kernel releases however the rank
 * ends. So a rank that can get the exclusive lock knows that it is the last, and none has to wait
 * for another. Each rank appends a byte, so the file's size counts the ranks that have arrived.
 */
#ifndef TIMEM_GATHER_NODE_RENDEZVOUS_H
#define TIMEM_GATHER_NODE_RENDEZVOUS_H

#include "gather/identity.h"
#include "gather/spool_dir.h"

/* Starts zeroed. */
struct node_rendezvous {
	struct spool_dir dir; /* not open if joining failed */
	int lock;
	bool is_first;
};

void rendezvous_join(struct node_rendezvous *rendezvous, const struct identity *identity);

int rendezvous_arrivals(const struct node_rendezvous *rendezvous);

/*
 * Drops this rank's shared lock. True if no other rank holds one; this rank then has the exclusive
 * lock until rendezvous_unlock or rendezvous_close.
 */
bool rendezvous_is_last(struct node_rendezvous *rendezvous);
void rendezvous_unlock(struct node_rendezvous *rendezvous);
void rendezvous_close(struct node_rendezvous *rendezvous);

#endif
