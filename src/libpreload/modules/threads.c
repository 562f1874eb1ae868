/* Lists every thread from its start, and not only those that enter a region. */
#include "config.h"

#include "libpreload/module.h"
#include "libpreload/modules/pages.h"

#include <pthread.h>
#include <stdlib.h>
#include <unistd.h>

/* What a new thread is to run. Not from malloc, which would show in the heap's figures. */
struct errand {
	void *(*posix_routine)(void *);
	int (*c11_routine)(void *);
	void *argument;
};

static struct errand *new_errand(struct errand contents)
{
	struct errand *errand =
		timem_helper_api.wants(MODULE_THREADS) ? pages_new(sizeof(*errand)) : NULL;

	if (errand)
		*errand = contents;
	return errand;
}

static struct errand take_errand(struct errand *errand)
{
	struct errand contents = *errand;

	munmap(errand, sizeof(*errand));
	return contents;
}

static void *run_posix_thread(void *given)
{
	struct errand errand = take_errand(given);

	timem_helper_api.thread_begins();
	return errand.posix_routine(errand.argument);
}

static int run_c11_thread(void *given)
{
	struct errand errand = take_errand(given);

	timem_helper_api.thread_begins();
	return errand.c11_routine(errand.argument);
}

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name) */

HOOK int pthread_create(pthread_t *thread, const pthread_attr_t *attributes,
			void *(*routine)(void *), void *argument)
{
	struct errand *errand =
		new_errand((struct errand){ .posix_routine = routine, .argument = argument });
	int result = NEXT(pthread_create)(thread, attributes, errand ? run_posix_thread : routine,
					  errand ? errand : argument);

	if (errand && result != 0)
		take_errand(errand);
	return result;
}

/* glibc's does not go through pthread_create. Declared here, since <threads.h> came with 2.28. */
int thrd_create(pthread_t *thread, int (*routine)(void *), void *argument);

HOOK int thrd_create(pthread_t *thread, int (*routine)(void *), void *argument)
{
	struct errand *errand =
		new_errand((struct errand){ .c11_routine = routine, .argument = argument });
	int result = NEXT(thrd_create)(thread, errand ? run_c11_thread : routine,
				       errand ? errand : argument);

	if (errand && result != 0)
		take_errand(errand);
	return result;
}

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
