/* Things that patching a function could break. The argument chooses one; each checks its own
 * result. */
#include "../modules/check.h"
#include "libpreload/timem.h"

#include <errno.h>
#include <execinfo.h>
#include <immintrin.h>
#include <math.h>
#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <string.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <ucontext.h>
#include <unistd.h>

/* Neither inlined nor cloned. */
#ifdef __clang__
#define FUNCTION __attribute__((noinline, weak))
#else
#define FUNCTION __attribute__((noipa))
#endif
#define NO_TAIL_CALL() __asm__ volatile("")
#define PAUSE_US 50000

static volatile int sink;

FUNCTION void leaf(void)
{
	sink++;
}

FUNCTION void branch(void)
{
	errno = EDOM;
	leaf();
	leaf();
	CHECK(errno == EDOM);
}

FUNCTION void nap(void)
{
	usleep(PAUSE_US);
	leaf();
	NO_TAIL_CALL();
}

static void plain(void)
{
	for (int i = 0; i < 3; i++)
		branch();
	nap();
}

static void marked(void)
{
	timem_push_region("outer");
	branch();
	timem_pause();
	branch();
	timem_resume();
	timem_pop_region("outer");
}

static void busy(void)
{
	for (int i = 0; i < 60000; i++)
		branch();
	nap();
}

/* NOLINTBEGIN(misc-no-recursion) */
FUNCTION void descend(int levels)
{
	if (levels > 1)
		descend(levels - 1);
	leaf();
	NO_TAIL_CALL();
}

FUNCTION int is_odd(int number);

FUNCTION int is_even(int number)
{
	return number == 0 ? 1 : is_odd(number - 1);
}

FUNCTION int is_odd(int number)
{
	return number == 0 ? 0 : is_even(number - 1);
}

FUNCTION void ping(int levels);

FUNCTION void pong(int levels)
{
	ping(levels - 1);
	NO_TAIL_CALL();
}

FUNCTION void ping(int levels)
{
	if (levels > 0)
		pong(levels - 1);
	NO_TAIL_CALL();
}
/* NOLINTEND(misc-no-recursion) */

static void recursion(void)
{
	descend(1000);
	ping(1000);
	branch();
}

static void tail_calls(void)
{
	CHECK(is_even(1000000));
	branch();
}

static jmp_buf landing;
static void *builtin_landing[5];

FUNCTION void jump(int is_builtin)
{
	if (is_builtin)
		__builtin_longjmp(builtin_landing, 1);
	longjmp(landing, 1);
}

FUNCTION void leap(int is_builtin)
{
	jump(is_builtin);
	NO_TAIL_CALL();
}

static void jumps(void)
{
	for (volatile int i = 0; i < 300; i++)
		if (__builtin_setjmp(builtin_landing) == 0)
			leap(1);
	if (setjmp(landing) == 0)
		leap(0);
	usleep(PAUSE_US);
	branch();
}

static ucontext_t scheduler, coroutine;

FUNCTION void yield(void)
{
	CHECK(swapcontext(&coroutine, &scheduler) == 0);
}

FUNCTION void produce(void)
{
	for (int i = 0; i < 10; i++) {
		leaf();
		yield();
	}
}

FUNCTION void *resume(void *unused)
{
	CHECK(swapcontext(&scheduler, &coroutine) == 0);
	return unused;
}

/* It goes on in another thread each second time. */
static void coroutines(void)
{
	static char stack[1 << 16];
	pthread_t thread;

	getcontext(&coroutine);
	coroutine.uc_stack = (stack_t){ .ss_sp = stack, .ss_size = sizeof(stack) };
	coroutine.uc_link = &scheduler;
	makecontext(&coroutine, produce, 0);
	for (int i = 0; i <= 10; i++)
		if (i % 2)
			CHECK(!pthread_create(&thread, NULL, resume, NULL) &&
			      !pthread_join(thread, NULL));
		else
			resume(NULL);
	CHECK(sink == 10);
}

FUNCTION void *worker(void *unused)
{
	for (int i = 0; i < 10000; i++)
		branch();
	return unused;
}

FUNCTION pid_t start_child(void)
{
	pid_t pid = fork();

	NO_TAIL_CALL();
	return pid;
}

static void family(void)
{
	pthread_t threads[4];
	int status;

	branch();
	pid_t child = start_child();
	for (int i = 0; i < 4; i++)
		CHECK(pthread_create(&threads[i], NULL, worker, NULL) == 0);
	for (int i = 0; i < 4; i++)
		pthread_join(threads[i], NULL);
	if (child == 0)
		_exit(0);
	CHECK(wait(&status) == child && status == 0);
	/* NOLINTNEXTLINE(clang-analyzer-security.insecureAPI.vfork) */
	if (vfork() == 0)
		_exit(7);
	CHECK(wait(&status) > 0 && WEXITSTATUS(status) == 7);
}

static volatile sig_atomic_t ticks;

FUNCTION void on_tick(int number)
{
	ticks += number == SIGALRM;
}

FUNCTION void interrupted(void)
{
	raise(SIGALRM);
	setitimer(ITIMER_REAL, &(struct itimerval){ { 0, 100 }, { 0, 100 } }, NULL);
	while (ticks < 300)
		leaf();
	signal(SIGALRM, SIG_IGN);
}

/* The handler's stack lies above those of the functions that it interrupts. */
static void signals(void)
{
	char stack[1 << 16];

	sigaltstack(&(stack_t){ .ss_sp = stack, .ss_size = sizeof(stack) }, NULL);
	sigaction(SIGALRM, &(struct sigaction){ .sa_handler = on_tick, .sa_flags = SA_ONSTACK },
		  NULL);
	interrupted();
	printf("%d %d\n", ticks, sink);
}

FUNCTION void die(void)
{
	nap();
	raise(SIGKILL);
	NO_TAIL_CALL();
}

FUNCTION long double mix(long double x, double a, double b, long c, long d, long e, long f, long g,
			 long h, long i, long j)
{
	return x * a + b + (long double)(c + 2 * d + 3 * e + 4 * f + 5 * g + 6 * h + 7 * i + 8 * j);
}

FUNCTION __attribute__((target("avx"))) __m256d add_4(__m256d a, __m256d b)
{
	return a + b * a;
}

FUNCTION __attribute__((target("avx512f"))) __m512d add_8(__m512d a, __m512d b)
{
	return a + b * a;
}

static __attribute__((target("avx"))) void try_4(void)
{
	CHECK(add_4(_mm256_set1_pd(2), _mm256_set1_pd(3))[3] == 8);
}

static __attribute__((target("avx512f"))) void try_8(void)
{
	CHECK(add_8(_mm512_set1_pd(2), _mm512_set1_pd(3))[7] == 8);
}

static void vectors(void)
{
	for (int i = 0; i < 3; i++) {
		CHECK(mix(0.5L, 4, 8, 1, 1, 1, 1, 1, 1, 1, 1) == 46);
		if (__builtin_cpu_supports("avx"))
			try_4();
		if (__builtin_cpu_supports("avx512f"))
			try_8();
	}
}

static void float_traps(void)
{
	unsigned usual = _mm_getcsr();

	/* No exception is masked, and none has been raised. */
	_mm_setcsr(0);
	for (int i = 0; i < 10; i++) {
		leaf();
		usleep(1000);
	}
	CHECK(_mm_getcsr() == 0);
	_mm_setcsr(usual);
}

FUNCTION void *caller_of(void)
{
	return __builtin_return_address(0);
}

FUNCTION void *caller_of_tail(void)
{
	sink++;
	return caller_of();
}

FUNCTION void *caller_after_call(void)
{
	char text[200];

	snprintf(text, sizeof(text), "%d", sink);
	return text[0] ? __builtin_return_address(0) : NULL;
}

extern const char __executable_start[], etext[];

FUNCTION int frames_in_program(void)
{
	void *frames[64];
	int found = 0;

	for (int i = backtrace(frames, 64); i-- > 0;)
		found += (char *)frames[i] > __executable_start && (char *)frames[i] < etext;
	return found;
}

static void return_addresses(void)
{
	const char *callers[] = { caller_of(), caller_of_tail(), caller_after_call() };

	for (int i = 0; i < 3; i++)
		CHECK(callers[i] > __executable_start && callers[i] < etext);
	printf("%d\n", frames_in_program());
}

static void maths(void)
{
	volatile double x = 0.5;
	double sum = 0;

	for (int i = 0; i < 100; i++)
		sum += exp(x) + sin(x);
	printf("%a\n", sum);
}

int main(int argc, char **argv)
{
	static const struct {
		const char *name;
		void (*run)(void);
	} choices[] = { { "plain", plain },
			{ "marked", marked },
			{ "busy", busy },
			{ "recursion", recursion },
			{ "tail_calls", tail_calls },
			{ "jumps", jumps },
			{ "coroutines", coroutines },
			{ "family", family },
			{ "signals", signals },
			{ "die", die },
			{ "vectors", vectors },
			{ "float_traps", float_traps },
			{ "return_addresses", return_addresses },
			{ "maths", maths } };

	for (size_t i = 0; i < sizeof(choices) / sizeof(*choices); i++)
		if (strcmp(argc > 1 ? argv[1] : "plain", choices[i].name) == 0)
			choices[i].run();
	return argc > 2 ? (int)strtol(argv[2], NULL, 10) : 0;
}
