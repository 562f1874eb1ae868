/*
 * A marked program that damages the helper's memory or descriptors.
 *
 *     hostile scribble SEED   overwrites the shared memory at random, and goes on
 *     hostile reuse           closes every descriptor, and puts a pipe of its own on each
 */
#include "config.h"

#include "abi/preload_shm.h"
#include "libpreload/timem.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/shm.h>
#include <unistd.h>

#define HIGHEST_DESCRIPTOR 700

static void mark_some(void)
{
	static const char *const names[] = { "a", "b", "c", "d", "e" };

	for (int i = 0; i < 25; i++) {
		timem_push_region(names[i / 5]);
		timem_push_region(names[i % 5]);
		timem_pop_region(NULL);
		timem_pop_region(NULL);
	}
}

/* Small numbers are likelier to pass for an index. */
static void spoil(void *start, size_t size, unsigned *seed)
{
	uint32_t *words = start;

	for (size_t i = 0; i < size / sizeof(*words); i++)
		if (rand_r(seed) % 16 == 0)
			words[i] = rand_r(seed) % 2 ? (uint32_t)rand_r(seed) % 40
						    : (uint32_t)rand_r(seed) * 2;
}

static int scribble(unsigned seed)
{
	const char *address = getenv(SHM_VARIABLE);
	struct preload_shm *shm = shmat(address ? (int)strtol(address, NULL, 10) : -1, NULL, 0);

	if ((intptr_t)shm == -1)
		return 1;
	spoil(shm, offsetof(struct preload_shm, main_threads), &seed);
	spoil(shm->nodes, 40 * sizeof(*shm->nodes), &seed);
	spoil(shm->threads, 40 * sizeof(*shm->threads), &seed);
	memset(shm->names + seed % 64, 0xff, seed % 2 ? sizeof(shm->names) - 64 : 8);
	uint32_t count = seed % 3 ? seed % 50 : UINT32_MAX;
	shm->modules = count;
	shm->node_count = count;
	shm->thread_count = count;
	mark_some();
	return 0;
}

static int reuse(void)
{
	const char text[] = "this belongs to the program, and is longer than a counter's reading";
	char back[sizeof(text)] = "";
	int ends[2];

	if (pipe2(ends, O_NONBLOCK) < 0 || write(ends[1], text, sizeof(text)) < 0)
		return 1;
	for (int fd = ends[1] + 1; fd < HIGHEST_DESCRIPTOR; fd++)
		dup2(ends[0], fd);
	mark_some();
	return read(ends[0], back, sizeof(back)) != sizeof(text);
}

int main(int argc, char **argv)
{
	mark_some();
	timem_push_region("open");
	return argc > 2 ? scribble((unsigned)strtol(argv[2], NULL, 10)) : reuse();
}
