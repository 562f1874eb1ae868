/*
 * Gathering the ranks' records through files, which needs no MPI library. A wrapper cannot use the
 * job's MPI or PMIx itself: beside a command that does, that fails or now and then hangs the
 * launcher.
 *
 * A rank leaves its record in its node's rendezvous directory and exits. The last of a node merges
 * them into one file in the shared directory, and the last node to do so merges those and reports.
 * Nobody waits for a slower rank, and only a few seconds for one that has never been heard of.
 *
 * A node that has begun and not ended has a file "running.HOST" there; one that has ended has
 * "ended.HOST.N", for its N ranks. A job on one node needs no shared directory at all.
 */
#ifndef TIMEM_GATHER_GATHER_H
#define TIMEM_GATHER_GATHER_H

#include "gather/node_rendezvous.h"
#include "job/signals.h"

/* Starts zeroed, except for the first three members. */
struct gather {
	const struct identity *identity;
	struct signals *signals;
	const char *directory; /* --gather-dir, where records are kept; or NULL */

	struct node_rendezvous rendezvous;
	struct spool_dir shared;
	struct error error; /* with the shared directory; its text is empty if there is none */
	bool is_urgent;
};

/* The shared directory's path: in `directory`, or if that is NULL, hidden in the working one. */
void gather_name_directory(struct buf *path, const char *directory, const char *launch);

/* Before the command starts. */
void gather_begin(struct gather *gather);

/* True for the first rank of the node that asks. */
bool gather_is_first_to_fail(struct gather *gather);

/*
 * Contributes this rank's record, which may then only be freed. Returns true if this rank is to
 * report, and then `job` has every record that arrived.
 *
 * With `is_urgent` the launcher may kill everything at any moment. So the records go to the shared
 * directory at once, and nothing is waited for. In one rank of the job, `recovery` then gets a
 * sentence on how to merge them afterwards.
 */
bool gather_end(struct gather *gather, struct record *own, struct record *job,
		struct buf *recovery);

/* Called by the rank that reported. Removes the shared directory, or renames it to keep it. */
void gather_clean_up(struct gather *gather, const struct record *job);

/* Replaces gather_end for a rank that has no record, or has sent it through MPI. */
void gather_withdraw(struct gather *gather);

void gather_close(struct gather *gather);

#endif
