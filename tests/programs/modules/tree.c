/* Known call trees, for -finstrument-functions. The argument chooses one. */
#include "check.h"
#include "libpreload/timem.h"

#include <errno.h>
#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <string.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

#define FUNCTION __attribute__((noinline)) static

static jmp_buf landing;
static volatile sig_atomic_t ticks;

FUNCTION void leaf(void)
{
	__asm__ volatile("");
}

__attribute__((always_inline)) static inline void inlined(void)
{
	leaf();
}

FUNCTION void branch(void)
{
	errno = EDOM;
	leaf();
	leaf();
	inlined();
	CHECK(errno == EDOM);
}

/* NOLINTBEGIN(misc-no-recursion) */
FUNCTION void descend(int levels)
{
	if (levels > 1)
		descend(levels - 1);
	leaf();
}

FUNCTION void ping(int levels);

FUNCTION void pong(int levels)
{
	ping(levels - 1);
}

FUNCTION void ping(int levels)
{
	if (levels > 0)
		pong(levels - 1);
}
/* NOLINTEND(misc-no-recursion) */

FUNCTION void jump(void)
{
	longjmp(landing, 1);
}

FUNCTION void leap(void)
{
	jump();
}

/* Its frame is larger than those that the jump left. */
FUNCTION void roomy(void)
{
	void *volatile room[250];

	room[0] = NULL;
#ifdef __x86_64__
	/* The next call finds these in its frame, and they must not pass for its return address. */
	for (size_t i = 0; i < sizeof(room) / sizeof(*room); i++)
		room[i] = __builtin_return_address(0);
#endif
	room[1] = room[0];
}

FUNCTION void jumps(void)
{
	for (volatile int i = 0; i < 300; i++) {
		if (setjmp(landing) == 0)
			leap();
		roomy();
	}
}

FUNCTION void *worker(void *unused)
{
	leaf();
	pthread_exit(unused);
}

FUNCTION void spawn(void)
{
	pthread_t thread;
	int status;

	for (int i = 0; i < 3; i++)
		CHECK(pthread_create(&thread, NULL, worker, NULL) == 0 &&
		      pthread_join(thread, NULL) == 0);
	if (fork() != 0)
		CHECK(wait(&status) > 0 && status == 0);
}

FUNCTION void on_tick(int number)
{
	(void)number;
	ticks++;
}

/* The handler's stack lies above those of the functions that it interrupts. */
FUNCTION void interrupted(void *room, size_t size)
{
	struct sigaction action = { .sa_handler = on_tick, .sa_flags = SA_ONSTACK };
	struct itimerval often = { { 0, 200 }, { 0, 200 } };

	CHECK(sigaltstack(&(stack_t){ .ss_sp = room, .ss_size = size }, NULL) == 0);
	sigaction(SIGALRM, &action, NULL);
	raise(SIGALRM);
	setitimer(ITIMER_REAL, &often, NULL);
	while (ticks < 200)
		leaf();
	signal(SIGALRM, SIG_IGN);
}

int main(int argc, char **argv)
{
	const char *choice = argc > 1 ? argv[1] : "";
	char room[1 << 16];

	if (strcmp(choice, "recursion") == 0)
		descend(1000);
	if (strcmp(choice, "mutual") == 0)
		ping(1000);
	if (strcmp(choice, "jumps") == 0)
		jumps();
	if (strcmp(choice, "spawn") == 0)
		spawn();
	if (strcmp(choice, "signals") == 0)
		interrupted(room, sizeof(room));
	if (strcmp(choice, "marked") == 0)
		timem_push_region("marked");
	for (int i = 0; i < 3; i++)
		branch();
	if (strcmp(choice, "marked") == 0)
		timem_pop_region("marked");
	return 0;
}
