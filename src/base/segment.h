/*
 * Shared memory that other processes find by a number. A System V segment needs no descriptor to
 * be passed, no writable /dev/shm and no room under RLIMIT_FSIZE.
 */
#ifndef TIMEM_BASE_SEGMENT_H
#define TIMEM_BASE_SEGMENT_H

#include <stddef.h>

/* Zeroed, and attached until shmdt; it goes with its last user. NULL, with errno, on failure. */
void *segment_create(size_t size, int *id);

#endif
