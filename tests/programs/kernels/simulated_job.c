/*
 * A job for a simulated runtime. Its arguments are steps:
 *
 *     kernel NAME TIMES NS    graph NAME KERNELS NS    distinct COUNT    device NUMBER
 *     to_device, to_host, on_device, to_peer or fill, each with BYTES NS
 *     push NAME    pop NAME    pause    resume    drop COUNT    await_flush
 *     threads COUNT (each takes the remaining steps)    fork    kill    call LIBRARY FUNCTION
 */
#include "../modules/check.h"
#include "libpreload/timem.h"
#include "simulated.h"

#include <dlfcn.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#define MOST_THREADS 8
#define IS(name) (strcmp(step, name) == 0)
#define NUMBER() strtol(*words++, NULL, 10)

static int find_work(const char *step)
{
	static const char *const names[] = { "kernel",  "to_device",  "to_host", "on_device",
					     "to_peer", "fill",       "pause",   "resume",
					     "drop",    "await_flush" };

	for (int i = 0; i <= WORK_AWAIT_FLUSH; i++)
		if (IS(names[i]))
			return i;
	return -1;
}

static void launch_distinct(long count)
{
	for (long i = 0; i < count; i++) {
		char name[32];
		snprintf(name, sizeof(name), "k%ld", i);
		runtime_submit(
			&(struct work){ WORK_KERNEL, strdup(name), .count = 1, .ns = 1000 + i });
	}
}

static void run_child(void)
{
	if (fork() == 0)
		exit(0);
	wait(NULL);
}

static void *run_steps(void *argument)
{
	int device = 0;

	for (char **words = argument, *step; (step = *words++);) {
		int what = IS("graph") ? WORK_KERNEL : find_work(step);
		struct work work = { what, .device = device, .count = 1 };
		long times = 1;
		if (what == WORK_KERNEL) {
			work.name = *words++;
			times = NUMBER();
			work.count = IS("graph") ? (int)times : 1;
			times /= work.count;
		} else if (what > WORK_KERNEL && what <= WORK_FILL) {
			work.bytes = NUMBER();
		} else if (what == WORK_DROP) {
			work.count = (int)NUMBER();
		}
		if (what >= WORK_KERNEL && what <= WORK_FILL)
			work.ns = NUMBER();
		while (what >= 0 && times-- > 0)
			runtime_submit(&work);

		if (IS("distinct")) {
			launch_distinct(NUMBER());
		} else if (IS("device")) {
			device = (int)NUMBER();
		} else if (IS("push")) {
			timem_push_region(*words++);
		} else if (IS("pop")) {
			timem_pop_region(*words++);
		} else if (IS("fork")) {
			run_child();
		} else if (IS("kill")) {
			raise(SIGKILL);
		} else if (IS("call")) {
			void (*function)(void) = dlsym(dlopen(words[0], RTLD_NOW), words[1]);
			CHECK(function != NULL);
			function();
			words += 2;
		} else if (IS("threads")) {
			pthread_t threads[MOST_THREADS];
			long count = NUMBER();
			for (long i = 0; i < count; i++)
				CHECK(pthread_create(&threads[i], NULL, run_steps, words) == 0);
			for (long i = 0; i < count; i++)
				pthread_join(threads[i], NULL);
			break;
		} else {
			CHECK(what >= 0);
		}
	}
	return NULL;
}

int main(int argc, char **argv)
{
	(void)argc;
	runtime_start();
	run_steps(argv + 1);
	puts("done");
	return 0;
}
