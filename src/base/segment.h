/*
 * Shared memory that other processes find by a number. A System V segment needs no descriptor to
 * be passed, no writable /dev/shm and no room under RLIMIT_FSIZE.
 */
#ifndef TIMEM_BASE_SEGMENT_H
#define TIMEM_BASE_SEGMENT_H

#include "base/scan.h"

#include <inttypes.h>
#include <limits.h>
#include <sys/mman.h>
#include <sys/shm.h>

/* Zeroed, and attached until shmdt; it goes with its last user. NULL, with errno, on failure. */
void *segment_create(size_t size, int *id);

/* A variable names a segment by its id and a token. Ids are reused, so the segment holds that too.
 */
#define SEGMENT_ADDRESS_FORMAT "%d:%" PRIu64
uint64_t segment_new_token(void);

/* `text` may be NULL. A failure changes nothing. */
static inline bool segment_parse_address(const char *text, int *id, uint64_t *token)
{
	uint64_t numbers[2];

	if (!text || !scan_number(&text, &numbers[0]) || numbers[0] > INT_MAX || *text++ != ':' ||
	    !scan_number(&text, &numbers[1]))
		return false;
	*id = (int)numbers[0];
	*token = numbers[1];
	return true;
}

/* NULL unless it has that size. It is left out of core dumps. */
static inline void *segment_attach(int id, size_t size)
{
	struct shmid_ds status;

	if (shmctl(id, IPC_STAT, &status) < 0 || status.shm_segsz != size)
		return NULL;
	void *memory = shmat(id, NULL, 0);
	if ((intptr_t)memory == -1)
		return NULL;
	madvise(memory, size, MADV_DONTDUMP);
	return memory;
}

#endif
