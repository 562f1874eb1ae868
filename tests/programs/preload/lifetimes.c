/*
 * Regions at the edges of a thread's life.
 *
 *     lifetimes destructor   in the destructor of a thread's key
 *     lifetimes atexit       in an exit handler, after the main thread's pthread_exit
 *     lifetimes vfork        in a child of vfork
 */
#include "config.h"

#include "libpreload/timem.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

static pthread_key_t key;

__attribute__((no_instrument_function)) static double cpu_seconds(void)
{
	struct timespec now;

	clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
	return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

static void spin_in(const char *region, double seconds)
{
	timem_push_region(region);
	for (double end = cpu_seconds() + seconds; cpu_seconds() < end;)
		;
	timem_pop_region(region);
}

static void destroy(void *unused)
{
	(void)unused;
	spin_in("late", 0.05);
}

static void at_exit(void)
{
	destroy(NULL);
}

static void *set_key(void *unused)
{
	spin_in("early", 0.05);
	pthread_setspecific(key, &key);
	return unused;
}

int main(int argc, char **argv)
{
	pthread_t thread;

	if (argc < 2)
		return 2;
	if (strcmp(argv[1], "destructor") == 0)
		return pthread_key_create(&key, destroy) ||
		       pthread_create(&thread, NULL, set_key, NULL) || pthread_join(thread, NULL);
	if (strcmp(argv[1], "atexit") == 0) {
		spin_in("early", 0.05);
		atexit(at_exit);
		pthread_exit(NULL);
	}
	timem_push_region("parent");
	spin_in("early", 0.05);
	/* NOLINTBEGIN(clang-analyzer-*fork) */
	if (vfork() == 0) {
		spin_in("child", 0);
		_exit(0);
	}
	/* NOLINTEND(clang-analyzer-*fork) */
	timem_pop_region("parent");
	return 0;
}
