/*
 * Gathering the ranks' records through files, which needs no MPI library. A wrapper cannot use the
 * job's MPI or PMIx itself: beside a command that does, that fails or now and then hangs the
 * launcher.
 *
 * A rank leaves its record at its node's meeting and exits. The last of a node merges them into one
 * file in the shared directory, and the last node to do so merges those and reports. Nobody waits
 * for a slower rank, and only a few seconds for one that has never been heard of.
 *
 * A node that has begun and not ended has a file "running.HOST" there; one that has ended has
 * "ended.HOST.N", for its N ranks. A job on one node needs no shared directory at all.
 */
#ifndef TIMEM_GATHER_GATHER_H
#define TIMEM_GATHER_GATHER_H

#include "gather/node_rendezvous.h"
#include "job/signals.h"

/* Starts zeroed, but for the first members. */
struct gather {
	const struct identity *identity;
	struct signals *signals;
	const char *directory; /* --gather-dir, where records are kept; or NULL */

	struct node_rendezvous rendezvous;
	struct spool_dir shared;
	struct error trouble; /* with the shared directory; its text is empty if there is none */
	bool is_urgent;
};

/* The launch's own directory, in `directory`; if that is NULL, hidden in the working one. */
void gather_name_directory(struct buf *path, const char *directory, const char *launch);

/* Before the command starts. */
void gather_begin(struct gather *gather);

/* True for the first rank of the node that asks. */
bool gather_is_first_to_fail(struct gather *gather);

/*
 * Hands in this rank's record, after which it is only fit to be freed. Returns true if this rank is
 * to report, and then `job` has all that could be had.
 *
 * With `is_urgent` the launcher may kill everything at any moment. So the records go to the shared
 * directory at once, and nothing is waited for. `recovery` then gets a sentence on how to merge
 * them afterwards, in one rank of the job.
 */
bool gather_end(struct gather *gather, struct record *own, struct record *job,
		struct buf *recovery);

/* After the report, if this rank made it. */
void gather_clear_away(struct gather *gather, const struct record *job);

/* For a rank whose record has gone another way. */
void gather_withdraw(struct gather *gather);

void gather_close(struct gather *gather);

#endif
