#include "config.h"

#include "libpreload/modules/thread_start.h"

#include "libpreload/modules/pages.h"

#include <pthread.h>

/* What a new thread is to run. Not from malloc, which would show in the heap's figures. */
struct thread_start {
	void *(*posix_routine)(void *);
	int (*c11_routine)(void *);
	void *argument;
};

static struct thread_start *new_start(struct thread_start contents)
{
	struct thread_start *start = threads_are_watched() ? pages_map(sizeof(*start)) : NULL;

	if (start)
		*start = contents;
	return start;
}

static struct thread_start take_start(struct thread_start *start)
{
	struct thread_start contents = *start;

	munmap(start, sizeof(*start));
	return contents;
}

static void *run_posix_thread(void *given)
{
	struct thread_start start = take_start(given);

	watched_thread_begins();
	return start.posix_routine(start.argument);
}

static int run_c11_thread(void *given)
{
	struct thread_start start = take_start(given);

	watched_thread_begins();
	return start.c11_routine(start.argument);
}

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name) */

HOOK int pthread_create(pthread_t *thread, const pthread_attr_t *attributes,
			void *(*routine)(void *), void *argument)
{
	struct thread_start *start =
		new_start((struct thread_start){ .posix_routine = routine, .argument = argument });
	int result = NEXT(pthread_create)(thread, attributes, start ? run_posix_thread : routine,
					  start ? start : argument);

	if (start && result != 0)
		take_start(start);
	return result;
}

/* glibc's does not go through pthread_create. Declared here, since <threads.h> came with 2.28. */
int thrd_create(pthread_t *thread, int (*routine)(void *), void *argument);

HOOK int thrd_create(pthread_t *thread, int (*routine)(void *), void *argument)
{
	struct thread_start *start =
		new_start((struct thread_start){ .c11_routine = routine, .argument = argument });
	int result = NEXT(thrd_create)(thread, start ? run_c11_thread : routine,
				       start ? start : argument);

	if (start && result != 0)
		take_start(start);
	return result;
}

/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */
