/*
 * Spends its time where the tests know. The arguments name scenarios, which run in turn.
 * Its functions stay whole and keep their frames at any level of optimization.
 */
#include "../modules/check.h"

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <time.h>
#include <ucontext.h>
#include <unistd.h>

#define KEPT __attribute__((noinline, used))
#define NO_TAIL_CALL() __asm__ volatile("")

static long scale = 1;

static long read_ms(clockid_t clock)
{
	struct timespec now;

	clock_gettime(clock, &now);
	return now.tv_sec * 1000 + now.tv_nsec / 1000000;
}

static long cpu_ms(void)
{
	return read_ms(CLOCK_THREAD_CPUTIME_ID);
}

/*
 * It reads the CPU clock only when the end may have come. On a busy machine each reading lets the
 * kernel take the CPU away between two ticks, which hides the thread from the timers.
 */
static int is_before(long end)
{
	static _Thread_local long earliest;
	long now = read_ms(CLOCK_MONOTONIC);

	if (now >= earliest)
		earliest = now + end - cpu_ms();
	return now < earliest;
}

#define SPIN(ms)                                                  \
	for (long end = cpu_ms() + scale * (ms); is_before(end);) \
		for (volatile int i = 0; i < 200000; i++)

KEPT static void *sixty(void *unused)
{
	SPIN(300);
	return unused;
}

KEPT static void *thirty(void *unused)
{
	SPIN(150);
	return unused;
}

KEPT static void *ten(void *unused)
{
	SPIN(50);
	return unused;
}

static void *(*const parts[])(void *) = { sixty, thirty, ten };

static void longer(void)
{
	scale = 2;
}

KEPT static void shares(void)
{
	for (int i = 0; i < 3; i++)
		parts[i](NULL);
	NO_TAIL_CALL();
}

/* Like many libraries' workers, these block every signal. */
KEPT static void threads(void)
{
	pthread_t workers[3];
	sigset_t all;

	sigfillset(&all);
	pthread_sigmask(SIG_BLOCK, &all, NULL);
	for (int i = 0; i < 3; i++)
		CHECK(pthread_create(&workers[i], NULL, parts[i], NULL) == 0);
	for (int i = 0; i < 3; i++)
		pthread_join(workers[i], NULL);
}

KEPT static void brief(void)
{
	ten(NULL);
	NO_TAIL_CALL();
}

KEPT static void children(void)
{
	for (int i = 0; i < 2; i++)
		if (fork() == 0)
			_exit(parts[i](NULL) != NULL);
	if (fork() == 0)
		_exit(execl("/proc/self/exe", "known", scale > 1 ? "longer" : "", "brief",
			    (char *)NULL));
	while (wait(NULL) > 0)
		;
}

KEPT static void long_wait(void)
{
	char buffer[300] = "";

	usleep(300000);
	CHECK(write(STDOUT_FILENO, buffer, 0) == 0);
}

KEPT static void many_short_waits(void)
{
	for (int i = 0; i < 100; i++)
		CHECK(poll(NULL, 0, 2) == 0);
}

KEPT static void waits(void)
{
	long_wait();
	many_short_waits();
	NO_TAIL_CALL();
}

KEPT static void system_time(void)
{
	static char buffer[1 << 20];
	int zeros = open("/dev/zero", O_RDONLY);

	for (long end = cpu_ms() + 300; is_before(end);)
		CHECK(read(zeros, buffer, sizeof(buffer)) > 0);
}

KEPT static void library(void)
{
	static char text[1 << 16];
	char *volatile start = memset(text, 'a', sizeof(text) - 1);

	for (long end = cpu_ms() + 50; is_before(end);)
		for (int i = 0; i < 200; i++)
			CHECK(strlen(start) == sizeof(text) - 1);
}

/* Hardly two of its samples have the same stack. */
KEPT static void right(unsigned path, int depth);

/* NOLINTBEGIN(misc-no-recursion) */
KEPT static void left(unsigned path, int depth)
{
	for (volatile int i = 0; depth == 0 && i < 3000; i++)
		;
	if (depth > 0)
		(path >> depth % 31 & 1 ? left : right)(path, depth - 1);
	NO_TAIL_CALL();
}

KEPT static void right(unsigned path, int depth)
{
	left(path + 1, depth);
	NO_TAIL_CALL();
}
/* NOLINTEND(misc-no-recursion) */

KEPT static void many_stacks(void)
{
	unsigned path = 1;

	for (long end = cpu_ms() + scale * 500; is_before(end);)
		for (int i = 0; i < 100; i++)
			left(path = path * 1664525 + 1013904223, 200);
}

KEPT static void large_frame(void)
{
	volatile char array[1 << 20];

	array[0] = 1;
	thirty(NULL);
	CHECK(array[0]);
}

KEPT static void on_signal(int number)
{
	CHECK(!ten(NULL) && number == SIGUSR1);
}

KEPT static void handler(void)
{
	sigaction(SIGUSR1, &(struct sigaction){ .sa_handler = on_signal }, NULL);
	CHECK(raise(SIGUSR1) == 0);
}

/* Its stack has no room for a signal's frame, and nothing is mapped on either side. */
KEPT static void coroutine(void)
{
	size_t page = getpagesize();
	char *area = mmap(NULL, 3 * page, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	ucontext_t outer, inner;

	CHECK(mprotect(area + page, page, PROT_READ | PROT_WRITE) == 0 && cpu_ms() >= 0);
	getcontext(&inner);
	inner.uc_stack = (stack_t){ .ss_sp = area + page, .ss_size = 1024 };
	inner.uc_link = &outer;
	makecontext(&inner, brief, 0);
	CHECK(swapcontext(&outer, &inner) == 0);
}

static void *await_cancelling(void *unused)
{
	for (;;)
		pause();
	return unused;
}

KEPT static void cancel(void)
{
	for (int i = 0; i < 2; i++) {
		pthread_t thread;
		void *result;
		CHECK(pthread_create(&thread, NULL, await_cancelling, NULL) == 0);
		CHECK(pthread_cancel(thread) == 0 && pthread_join(thread, &result) == 0);
		CHECK(result == PTHREAD_CANCELED); /* NOLINT(performance-no-int-to-ptr) */
	}
	CHECK(!ten(NULL));
}

KEPT static void no_interruptions(void)
{
	for (long end = cpu_ms() + 100; is_before(end);) {
		for (volatile int i = 0; i < 20000; i++)
			;
		CHECK(nanosleep(&(struct timespec){ 0, 1000 }, NULL) == 0);
	}
}

KEPT static void deleted(void)
{
	char path[4096] = "";

	CHECK(readlink("/proc/self/exe", path, sizeof(path) - 1) > 0 && unlink(path) == 0);
	CHECK(!thirty(NULL));
}

/* With a frame pointer, it counts its argument down. */
#ifdef __x86_64__
static const unsigned char made_code[] = "\x55\x48\x89\xe5\x48\xff\xcf\x75\xfb\x5d\xc3";
#else
static const unsigned made_code[] = { 0xa9bf7bfd, 0x910003fd, 0xf1000400,
				      0x54ffffe1, 0xa8c17bfd, 0xd65f03c0 };
#endif

static void name_code(const char *code, const char *name)
{
	char path[32];

	snprintf(path, sizeof(path), "/tmp/perf-%d.map", getpid());
	FILE *map = fopen(path, "a");
	CHECK(map && fprintf(map, "%lx 40 %s\n", (unsigned long)code, name) > 0 &&
	      fclose(map) == 0);
}

/* One piece is named before it runs, one afterwards, and one never. */
KEPT static void jit(void)
{
	char *area = mmap(NULL, 4096, PROT_READ | PROT_WRITE | PROT_EXEC,
			  MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	name_code(area, "early <b>; code");
	for (char *code = area; code < area + 3 * 64; code += 64) {
		void (*call)(long);
		memcpy(code, made_code, sizeof(made_code));
		__builtin___clear_cache(code, code + 64);
		memcpy(&call, &code, sizeof(call));
		for (long end = cpu_ms() + 100; is_before(end);)
			call(1000000);
	}
	name_code(area + 64, "late");
}

/* Says when it has begun, and goes on until it is killed. */
KEPT static void forever(void)
{
	CHECK(!ten(NULL) && write(STDOUT_FILENO, "ready\n", 6) == 6);
	for (;;)
		sixty(NULL);
}

static void *run_forever(void *unused)
{
	forever();
	return unused;
}

KEPT static void server(void)
{
	pthread_t thread;

	CHECK(pthread_create(&thread, NULL, run_forever, NULL) == 0 &&
	      pthread_join(thread, NULL) == 0);
}

static void *outlive_first(void *first)
{
	CHECK(pthread_join(*(pthread_t *)first, NULL) == 0);
	return run_forever(NULL);
}

static void first_thread_ends(void)
{
	static pthread_t first, other;

	first = pthread_self();
	CHECK(pthread_create(&other, NULL, outlive_first, &first) == 0);
	pthread_exit(NULL);
}

static void *nothing(void *unused)
{
	return unused;
}

/* Its newest thread is always about to end. */
static void passing_threads(void)
{
	CHECK(write(STDOUT_FILENO, "ready\n", 6) == 6);
	for (pthread_t thread;;)
		CHECK(pthread_create(&thread, NULL, nothing, NULL) == 0 &&
		      pthread_join(thread, NULL) == 0);
}

static void idle_threads(void)
{
	pthread_t thread;

	for (int i = 0; i < 60; i++)
		CHECK(pthread_create(&thread, NULL, await_cancelling, NULL) == 0);
	usleep(100000);
}

static void small_signal_stack(void)
{
	static char stack[1 << 16];

	/* The smallest that the kernel takes. */
	for (size_t size = 2048;
	     sigaltstack(&(stack_t){ .ss_sp = stack + sizeof(stack) - size, .ss_size = size },
			 NULL) < 0;
	     size += 1024)
		CHECK(size < sizeof(stack));
}

/* This file as two libraries, which get the same addresses in turn. */
KEPT static void plugins(void)
{
	for (int i = 0; i < 2; i++) {
		void *library = dlopen(i ? "./libm.so" : "./first.so", RTLD_NOW);
		int (*run)(int, char **);
		CHECK(library && (*(void **)&run = dlsym(library, "main")));
		CHECK(run(2, (char *[]){ NULL, (char *)"brief" }) == 0 && dlclose(library) == 0);
	}
}

#ifdef COUNTS_LOADS
__attribute__((constructor)) static void count_load(void)
{
	FILE *loads = fopen("loads", "a");

	CHECK(loads && fputs("loaded\n", loads) >= 0 && fclose(loads) == 0);
}
#endif

#define SCENARIO(name)      \
	{                   \
#name, name \
	}

int main(int argc, char **argv)
{
	static const struct {
		const char *name;
		void (*run)(void);
	} scenarios[] = { SCENARIO(longer),
			  SCENARIO(library),
			  SCENARIO(many_stacks),
			  SCENARIO(shares),
			  SCENARIO(threads),
			  SCENARIO(children),
			  SCENARIO(brief),
			  SCENARIO(waits),
			  SCENARIO(system_time),
			  SCENARIO(large_frame),
			  SCENARIO(handler),
			  SCENARIO(coroutine),
			  SCENARIO(cancel),
			  SCENARIO(no_interruptions),
			  SCENARIO(deleted),
			  SCENARIO(jit),
			  SCENARIO(forever),
			  SCENARIO(server),
			  SCENARIO(first_thread_ends),
			  SCENARIO(passing_threads),
			  SCENARIO(idle_threads),
			  SCENARIO(small_signal_stack),
			  SCENARIO(plugins) };

	for (int word = 1; word < argc; word++)
		for (size_t i = 0; i < sizeof(scenarios) / sizeof(*scenarios); i++)
			if (strcmp(argv[word], scenarios[i].name) == 0)
				scenarios[i].run();
	return 0;
}
