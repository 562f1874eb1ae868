/*
 * This process's view of timem's shared memory (abi/preload_shm.h).
 *
 * mlockall counts every mapped page against a limit, and makes it resident. So only the windows of
 * the segment that the process has used are mapped. `shm` is the first, and ends before the tables;
 * their elements are reached through SHM_AT.
 */
#ifndef TIMEM_LIBPRELOAD_CORE_ATTACH_H
#define TIMEM_LIBPRELOAD_CORE_ATTACH_H

#include "libpreload/module.h"

#define WINDOW_SIZE (64 << 10)

/* NULL until shm_find has succeeded. */
extern struct preload_shm *shm;
extern _Atomic(char *) shm_windows[];
extern bool shm_has_spans;
/* An enum shm_error once helper_stop has been called; before that, negative. */
extern _Atomic int helper_stopped_by;

/* Attaches at the first call. Keeps errno. */
bool shm_find(void);

/* If the window cannot be mapped, this stops the helper, and gives a place that nobody reads. */
void *shm_map_window(size_t offset);

static inline void *shm_at(size_t offset)
{
	char *window =
		atomic_load_explicit(&shm_windows[offset / WINDOW_SIZE], memory_order_acquire);

	return window ? window + offset % WINDOW_SIZE : shm_map_window(offset);
}

/* As in `SHM_AT(nodes[index])`, for `&shm->nodes[index]`. */
#define SHM_AT(element) ((__typeof__(shm->element) *)shm_at(offsetof(struct preload_shm, element)))

/* From now on the helper makes no system call in this process, nor in its forks. */
void helper_stop(enum shm_error why);

/* Asked before anything is recorded. The first yes tells timem that something is missing. */
bool helper_refuses(void);

#endif
