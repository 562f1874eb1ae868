/*
 * Where the ranks of one node meet, so that only one of them need touch a shared file system.
 *
 * Each running rank holds a shared lock on one file, which the kernel releases however it ends. So
 * a rank that can get that lock for itself alone knows that it is the last, without anyone waiting
 * for anyone. The file's size counts the ranks that have arrived.
 */
#ifndef TIMEM_MPI_MEETING_H
#define TIMEM_MPI_MEETING_H

#include "mpi/depot.h"
#include "mpi/identity.h"

/* Starts zeroed. */
struct meeting {
	struct depot depot; /* not open if there is nowhere to meet */
	int lock;
	bool is_first;
};

void meeting_join(struct meeting *meeting, const struct identity *identity);

int meeting_arrivals(const struct meeting *meeting);

/*
 * Gives up this rank's part in the lock. True if no other holds it; then this rank does, alone,
 * until meeting_step_back or meeting_close.
 */
bool meeting_is_last(struct meeting *meeting);
void meeting_step_back(struct meeting *meeting);
void meeting_close(struct meeting *meeting);

#endif
