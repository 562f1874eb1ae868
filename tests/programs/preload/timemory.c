/* Marked for timemory. With STUBS it is instead a library of functions that do nothing. */
#include <pthread.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <unistd.h>

#ifdef STUBS
#define BODY(...)           \
	{                   \
		__VA_ARGS__ \
	}
#else
#define BODY(...) ;
#endif

/* clang-format off */
void timemory_init_library(int argc, char **argv) BODY()
bool timemory_library_is_initialized(void) BODY(return false;)
void timemory_finalize_library(void) BODY()
void timemory_pause(void) BODY()
void timemory_resume(void) BODY()
void timemory_set_default(const char *components) BODY()
void timemory_begin_record(const char *name, uint64_t *id) BODY()
void timemory_begin_record_types(const char *name, uint64_t *id, const char *types) BODY()
void timemory_begin_record_enum(const char *name, uint64_t *id, ...) BODY()
uint64_t timemory_get_begin_record(const char *name) BODY(return UINT64_MAX;)
uint64_t timemory_get_begin_record_types(const char *name, const char *types) BODY(return UINT64_MAX;)
uint64_t timemory_get_begin_record_enum(const char *name, ...) BODY(return UINT64_MAX;)
void timemory_end_record(uint64_t id) BODY()
void timemory_push_region(const char *name) BODY()
void timemory_pop_region(const char *name) BODY()
/* clang-format on */

#ifndef STUBS
					static void *in_thread(void *name)
{
	timemory_end_record(timemory_get_begin_record(name));
	return NULL;
}

static void run_thread(char *name)
{
	pthread_t thread;

	pthread_create(&thread, NULL, in_thread, name);
	pthread_join(thread, NULL);
}

int main(int argc, char **argv)
{
	uint64_t whole, id;

	timemory_init_library(argc, argv);
	timemory_set_default("wall_clock, cpu_clock");
	printf("%d\n", timemory_library_is_initialized());
	timemory_begin_record("whole", &whole);
	for (int i = 0; i < 3; i++) {
		timemory_begin_record_types("types", &id, "peak_rss");
		timemory_push_region("region");
		timemory_end_record(timemory_get_begin_record_enum("enum", 1, 2, 1000));
		timemory_pop_region("region");
		timemory_end_record(id);
	}
	timemory_begin_record_enum("enum", &id, 1, 1000);
	timemory_end_record(UINT64_MAX);
	timemory_end_record(timemory_get_begin_record_types("types", "wall_clock"));
	timemory_end_record(id);

	timemory_pause();
	timemory_pause();
	usleep(100000);
	run_thread("paused");
	timemory_resume();
	run_thread("resumed");

	timemory_finalize_library();
	timemory_end_record(whole);
	run_thread("late");
	usleep(100000);
	return 0;
}
#endif
