/* Raw system calls for the windows, since sanitizers intercept some of them and not others. */
#include "config.h"

#include "libpreload/core/attach.h"

#include "base/segment.h"
#include "libpreload/core/sandbox.h"

#include <stdlib.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

/* A window goes on this far into the next, so that it has each of its elements whole. */
#define OVERLAP SHM_NAME_SIZE
#define WINDOW_COUNT (SHM_SIZE_WITH_SPANS / WINDOW_SIZE + 1)

_Static_assert(offsetof(struct preload_shm, main_threads) <= WINDOW_SIZE,
	       "one window has the head");
_Static_assert(sizeof(struct shm_node) <= OVERLAP && sizeof(struct shm_thread) <= OVERLAP,
	       "no element is split");

struct preload_shm *shm;
_Atomic(char *) shm_windows[WINDOW_COUNT];
bool shm_has_spans;
_Atomic int helper_stopped_by = -1;

static char *variable;

/*
 * With an old size of 0, mremap maps the same pages again. Unlike shmat, that works after a change
 * of user or namespace, and MCL_FUTURE does not apply to it.
 */
static char *map_again(void *start, size_t offset)
{
	syscall(SYS_munlock, start, WINDOW_SIZE + OVERLAP);
	long copy = syscall(SYS_mremap, start, 0L, offset + WINDOW_SIZE + OVERLAP, MREMAP_MAYMOVE);

	if (copy == -1)
		return NULL;
	if (offset > 0)
		syscall(SYS_munmap, copy, offset);
	return (char *)copy + offset; /* NOLINT(performance-no-int-to-ptr) */
}

void *shm_map_window(size_t offset)
{
	static _Alignas(max_align_t) char nowhere[OVERLAP];
	size_t index = offset / WINDOW_SIZE;
	int saved_errno = errno;
	char *theirs = NULL,
	     *window = helper_refuses() ? NULL : map_again(shm, index * WINDOW_SIZE);

	if (!window) {
		helper_stop(SHM_ERROR_NO_ADDRESS_SPACE);
		helper_refuses();
	} else if (!atomic_compare_exchange_strong(&shm_windows[index], &theirs, window)) {
		syscall(SYS_munmap, window, WINDOW_SIZE + OVERLAP);
		window = theirs;
	}
	errno = saved_errno;
	return window ? window + offset % WINDOW_SIZE : nowhere;
}

static struct preload_shm *keep_first_window(char *whole)
{
	shm_windows[0] = map_again(whole, 0);
	if (shm_windows[0])
		shmdt(whole);
	else /* Valgrind, for one, lacks that use of mremap. */
		for (size_t i = 0; i < WINDOW_COUNT; i++)
			shm_windows[i] = whole + i * WINDOW_SIZE;
	return shm_at(0);
}

static struct preload_shm *attach(void)
{
	uint64_t token;
	int id;

	if (!segment_parse_address(variable = getenv(SHM_VARIABLE), &id, &token))
		return NULL;
	struct preload_shm *found = segment_attach(id, sizeof(*found));
	bool has_spans = !found;
	if (!found && !(found = segment_attach(id, SHM_SIZE_WITH_SPANS)))
		return NULL;
	if (found->version != SHM_VERSION || found->token != token) {
		shmdt(found);
		return NULL;
	}
	shm_has_spans = has_spans;
	found = keep_first_window((char *)found);
	found->loads++;
	return found;
}

bool shm_find(void)
{
	static _Atomic bool tried;

	/* The loader calls malloc before there is an environment. */
	if (shm || !environ || tried || atomic_exchange(&tried, true))
		return shm != NULL;
	int saved_errno = errno;
	shm = attach();
	errno = saved_errno;
	return shm != NULL;
}

void helper_stop(enum shm_error why)
{
	int running = -1;

	atomic_compare_exchange_strong(&helper_stopped_by, &running, why);
}

void before_sandbox(void)
{
	shm_find();
	helper_stop(SHM_ERROR_SANDBOXED);
	/* A program may have put its title over its first environment. */
	if (shm && variable && getenv(SHM_VARIABLE) == variable)
		*variable = '-';
	/* What it starts will be missing, even if it has nothing more to record itself. */
	helper_refuses();
}

bool helper_refuses(void)
{
	static _Atomic bool is_counted;
	int why = atomic_load_explicit(&helper_stopped_by, memory_order_relaxed);

	if (why >= 0 && shm && !is_counted && !atomic_exchange(&is_counted, true))
		shm->error_counts[why]++;
	return why >= 0;
}
