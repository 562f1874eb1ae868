// Leaves its stack and heap marked as uninitialized for MemorySanitizer, and a thread still
// running.
#include <cstdlib>
#include <pthread.h>
#include <unistd.h>

static pthread_barrier_t started;

__attribute__((noinline)) static void poison()
{
	volatile char unused[60000];
	unused[0] = 1;
	for (size_t size = 8; size < 800; size += 8) {
		void *volatile block = malloc(size);
		free(block);
	}
}

static void *linger(void *)
{
	pthread_barrier_wait(&started);
	pause();
	return nullptr;
}

int main()
{
	pthread_t thread;

	poison();
	pthread_barrier_init(&started, nullptr, 2);
	pthread_create(&thread, nullptr, linger, nullptr);
	pthread_barrier_wait(&started);
	poison();
	return 3;
}
