/* Threads that fork and vfork while the others allocate. With an argument, frees a block twice. */
#include "check.h"

#include <pthread.h>
#include <sys/wait.h>
#include <unistd.h>

static pthread_barrier_t all_started;

static void churn(void)
{
	for (size_t size = 1; size < 500; size++) {
		void *volatile block = malloc(size);
		block = realloc(block, 8 * size);
		free(block);
	}
}

static void reap(pid_t child, int expected)
{
	int status;
	CHECK(waitpid(child, &status, 0) == child && WIFEXITED(status) &&
	      WEXITSTATUS(status) == expected);
}

static void *run(void *forks)
{
	pthread_barrier_wait(&all_started);
	for (int i = 0; i < 10; i++) {
		churn();
		if (!forks)
			continue;
		pid_t child = fork();
		if (child == 0) {
			churn();
			_exit(i);
		}
		reap(child, i);
		child = vfork(); /* NOLINT(clang-analyzer-security.insecureAPI.vfork) */
		if (child == 0)
			_exit(i);
		reap(child, i);
	}
	return NULL;
}

int main(int argc, char **argv)
{
	pthread_t threads[4];

	if (argc > 1) {
		void *volatile block = malloc(8);
		free(block);
		free(block); /* NOLINT(clang-analyzer-unix.Malloc) */
	}
#ifdef THREADS_ONLY
	argv = NULL;
#endif
	pthread_barrier_init(&all_started, NULL, 4);
	for (int i = 0; i < 4; i++)
		CHECK(pthread_create(&threads[i], NULL, run, argv) == 0);
	for (int i = 0; i < 4; i++)
		pthread_join(threads[i], NULL);
	puts("done");
	return 3;
}
