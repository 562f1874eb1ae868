/*
 * The objects of shared memory that the job holds: files of tmpfs, memfds, System V segments and
 * anonymous shared mappings.
 *
 * stat gives an object's size if it has a name or a descriptor, or if timem is root. Any other is
 * opaque: all that is known of it are the pages that some process has been seen to have resident.
 */
#ifndef TIMEM_SOURCES_PROCESS_SHARED_OBJECTS_H
#define TIMEM_SOURCES_PROCESS_SHARED_OBJECTS_H

#include "sources/process/tree.h"

/* Sizes in bytes. */
struct shared_totals {
	uint64_t size;    /* of all objects */
	uint64_t mapped;  /* of those that have been mapped */
	uint64_t created; /* of `size`, what did not exist before the job */
	uint64_t room;    /* what opaque objects may hold beyond that */
};

/* Starts zeroed, but for the first members. */
struct shared_objects {
	int64_t job_start;     /* on the real-time clock; 0 if all that the job holds is its own */
	uint64_t most_created; /* what the job can have put into shared memory so far */

	struct shared_object **items;
	size_t count;
	bool knows_mounts;
	struct tmpfs_mount *mounts;
	size_t mount_count;
};

/* Brings process->holds up to date. */
void shared_objects_list(struct shared_objects *objects, struct buf *text, struct process *process);

/* Forgets which pages of opaque objects have been seen. Returns their bytes. */
uint64_t shared_objects_forget_pages(struct shared_objects *objects);

/* Drops those that have ceased to exist. `most_created` must be from after the listings. */
struct shared_totals shared_objects_total(struct shared_objects *objects, const struct tree *tree);

void shared_objects_free(struct shared_objects *objects);

#endif
