/* Lists every thread from its start, and not only those that enter a region. */
#include "config.h"

#include "libpreload/modules/thread_start.h"

#include <stdlib.h>
#include <unistd.h>

bool threads_are_watched(void)
{
	return timem_helper_api.wants(MODULE_THREADS) && !timem_helper_api.refuses();
}

void watched_thread_begins(void)
{
	timem_helper_api.thread_begins();
}

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name) */

/* Looked up early: _exit is called in signal handlers and after vfork, where dlsym is unsafe. */
static void (*real_exit)(int);

__attribute__((constructor)) static void find_real_exit(void)
{
	real_exit = NEXT(_exit);
}

/* Shells and Python's workers end like this, and it runs no destructor. */
HOOK void _exit(int status)
{
	timem_helper_api.process_ends();
	(real_exit ? real_exit : NEXT(_exit))(status);
	__builtin_unreachable();
}

HOOK void _Exit(int status)
{
	_exit(status);
}

/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */
