/* Threads that run one after another, with nothing to order them that ThreadSanitizer can see. */
#include "check.h"

#include <pthread.h>
#include <unistd.h>

static void *run(void *unused)
{
	return unused;
}

int main(void)
{
	pthread_t threads[4];

	for (int i = 0; i < 4; i++) {
		CHECK(pthread_create(&threads[i], NULL, run, NULL) == 0);
		usleep(20000);
	}
	for (int i = 0; i < 4; i++)
		pthread_join(threads[i], NULL);
	return 0;
}
