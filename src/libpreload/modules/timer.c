/*
 * --profile where perf events are forbidden. Each thread gets a timer on its own user time, whose
 * handler copies registers and stack for timem-sampler. Such a timer expires only while the thread
 * runs its own code, so it interrupts no system call, and it ends with an exec.
 *
 * The signal is the one that glibc keeps for pthread_cancel. No program can catch, block, wait for
 * or reset that through libc, so each keeps the use of every signal that it has.
 *
 * This library stands alone, without the helper. Its system calls are raw, for the sanitizers'
 * sake.
 */
#include "config.h"

#include "abi/sample_event.h"
#include "base/clock.h"
#include "base/segment.h"
#include "libpreload/core/sandbox.h"
#include "libpreload/modules/pages.h"
#include "libpreload/modules/thread_start.h"

#include <limits.h>
#include <linux/futex.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/auxv.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <ucontext.h>
#include <unistd.h>

#define TIMER_SIGNAL 32
/* The calling thread's time as the kernel's ticks have found it, in its notation for CPU clocks. */
#define CLOCK_THREAD_TICKS ((clockid_t)(~0U << 3 | 4))
#define CLOCK_THREAD_USER_TICKS (CLOCK_THREAD_TICKS | 1)
/* Room for the largest vector state, and for a program's own handlers that come to use it. */
#define SIGNAL_STACK_SIZE (64 * KIB)
/* Where the kernel does not tell what a signal needs, this holds AVX-512's state. */
#define USUAL_SIGNAL_FRAME (4 * KIB)
#define HANDLER_FRAME KIB
#ifndef AT_MINSIGSTKSZ
#define AT_MINSIGSTKSZ 51
#endif
/* Under a limit on address space, the slots take this part of it. */
#define ADDRESS_SPACE_DIVISOR 200
#define FEWEST_SLOTS (2 * TIMER_URGENT_SLOTS)
#define UNLOAD_PATIENCE (50 * MILLISECOND)

typedef void signal_handler(int number, siginfo_t *info, void *context);

/* As rt_sigaction takes it. */
struct kernel_action {
	signal_handler *handler;
	unsigned long flags, rest[3];
};

static struct timer_shm *timers;
static size_t slot_count;
static _Atomic uint32_t last_sample; /* as `posts` counts; or 0 */
static _Atomic bool has_stopped, has_small_signal_stack;
static _Atomic int writers; /* the threads that are using `timers` */
static _Atomic(signal_handler *) cancel_handler;
static struct kernel_action own_action;
static int64_t period_ns;
static pthread_key_t thread_key;

static PER_THREAD int timer_id = -1;
static PER_THREAD void *signal_stack;

static PER_THREAD struct cpu_times {
	int64_t exact, ticks, user_ticks;
} last_times;

static int64_t read_clock(clockid_t clock)
{
	struct timespec now = { 0 };

	syscall(SYS_clock_gettime, clock, &now);
	return now.tv_sec * SECOND + now.tv_nsec;
}

/* Since the last call. On a busy machine a thread can miss many ticks, so they give only the share.
 */
static int64_t take_user_time(void)
{
	struct cpu_times before = last_times;

	last_times = (struct cpu_times){ read_clock(CLOCK_THREAD_CPUTIME_ID),
					 read_clock(CLOCK_THREAD_TICKS),
					 read_clock(CLOCK_THREAD_USER_TICKS) };
	int64_t per_mille = 1000 * (last_times.user_ticks - before.user_ticks) /
			    MAX(last_times.ticks - before.ticks, 1);
	return (last_times.exact - before.exact) * MIN(per_mille, 1000) / 1000;
}

static struct timer_slot *take_slot(enum sample_event_kind kind)
{
	writers++;
	int32_t tid = has_stopped ? 0 : (int32_t)syscall(SYS_gettid);
	for (size_t i = 0; i < slot_count && !has_stopped; i++) {
		int32_t state = SLOT_FREE;
		if (!atomic_compare_exchange_strong(&timers->states[i], &state, tid))
			continue;
		struct sample_event *event = &timers->slots[i].event;
		event->kind = kind;
		event->size = 0;
		event->pid = (int32_t)syscall(SYS_getpid);
		event->tid = tid;
		event->time = read_clock(CLOCK_MONOTONIC);
		return &timers->slots[i];
	}
	if (!has_stopped)
		timers->lost_samples += kind == EVENT_SAMPLE;
	writers--;
	return NULL;
}

static void post(const struct timer_slot *slot)
{
	bool is_sample = slot->event.kind == EVENT_SAMPLE,
	     is_urgent = slot - timers->slots >= TIMER_URGENT_SLOTS ||
			 event_begins_process(&slot->event);

	timers->states[slot - timers->slots] = SLOT_FULL;
	uint32_t number = ++timers->posts;
	if (is_sample)
		last_sample = number;
	if (timers->wanted_wakes >= (is_urgent ? WAKE_IF_URGENT : WAKE_FOR_ALL))
		syscall(SYS_futex, &timers->posts, FUTEX_WAKE, 1);
	writers--;
}

static void copy_registers(uint64_t *to, const mcontext_t *from)
{
#if CAN_SAMPLE && defined(__x86_64__)
	static const uint8_t places[REGISTERS] = { REG_RAX, REG_RDX, REG_RCX, REG_RBX, REG_RSI,
						   REG_RDI, REG_RBP, REG_RSP, REG_R8,  REG_R9,
						   REG_R10, REG_R11, REG_R12, REG_R13, REG_R14,
						   REG_R15, REG_RIP };

	for (size_t i = 0; i < REGISTERS; i++)
		to[i] = from->gregs[places[i]];
#elif CAN_SAMPLE
	for (size_t i = 0; i < REGISTER_SP; i++)
		to[i] = from->regs[i];
	to[REGISTER_SP] = from->sp;
	to[REGISTER_PC] = from->pc;
#else
	(void)to, (void)from;
#endif
}

static void on_signal(int number, siginfo_t *info, void *context)
{
	int saved_errno = errno;
	struct timer_slot *slot;

	if (info->si_code != SI_TIMER) {
		if (cancel_handler)
			cancel_handler(number, info, context);
		return;
	}
	int64_t user_ns = has_stopped ? 0 : take_user_time();
	if (!(slot = take_slot(EVENT_SAMPLE)))
		return;
	struct sample_event *event = &slot->event;
	event->sample.cpu_ns = user_ns;
	event->sample.is_in_kernel = event->sample.is_foreign = false;
	copy_registers(event->sample.registers, &((const ucontext_t *)context)->uc_mcontext);
	/* The kernel copies, since it stops where a stack ends instead of faulting. */
	/* NOLINTNEXTLINE(performance-no-int-to-ptr) */
	struct iovec from = { (void *)(uintptr_t)event->sample.registers[REGISTER_SP],
			      SAMPLE_STACK_SIZE },
		     to = { slot->stack, SAMPLE_STACK_SIZE };
	long len = syscall(SYS_process_vm_readv, event->tid, &to, 1, &from, 1, 0);
	event->size = MAX(len, 0);
	post(slot);
	errno = saved_errno;
}

/* glibc's own handler ignores a timer's signal, so only samples are lost until this is called. */
static void install_handler(void)
{
	struct kernel_action old;

	syscall(SYS_rt_sigaction, TIMER_SIGNAL, NULL, &old, sizeof(uint64_t));
	if (old.handler != on_signal && (uintptr_t)old.handler > (uintptr_t)SIG_IGN)
		cancel_handler = old.handler;
	if (has_small_signal_stack)
		own_action.flags &= ~SA_ONSTACK;
	syscall(SYS_rt_sigaction, TIMER_SIGNAL, &own_action, NULL, sizeof(uint64_t));
}

/* libc will not install a handler for that signal, but only libc has the code that returns from
 * one. */
static bool borrow_action(void)
{
	struct sigaction harmless = { .sa_handler = SIG_DFL,
				      .sa_flags = SA_SIGINFO | SA_RESTART | SA_ONSTACK };
	struct kernel_action old;

	sigfillset(&harmless.sa_mask);
	if (syscall(SYS_rt_sigaction, SIGURG, NULL, &old, sizeof(uint64_t)) < 0 ||
	    sigaction(SIGURG, &harmless, NULL) < 0)
		return false;
	syscall(SYS_rt_sigaction, SIGURG, &old, &own_action, sizeof(uint64_t));
	own_action.handler = on_signal;
	return true;
}

static void start_timer(void)
{
	struct sigevent event = { .sigev_signo = TIMER_SIGNAL, .sigev_notify = SIGEV_THREAD_ID };
	const struct timespec period = { period_ns / SECOND, period_ns % SECOND };

	take_user_time();
	event._sigev_un._tid = (pid_t)syscall(SYS_gettid);
	if (syscall(SYS_timer_create, CLOCK_THREAD_USER_TICKS, &event, &timer_id) == 0)
		syscall(SYS_timer_settime, timer_id, 0, &(struct itimerspec){ period, period },
			NULL);
}

/* A coroutine's stack may have no room for a signal. */
static void give_signal_stack(void)
{
	stack_t stack;

	if (syscall(SYS_sigaltstack, NULL, &stack) < 0 || !(stack.ss_flags & SS_DISABLE))
		return;
	if ((signal_stack = pages_map(SIGNAL_STACK_SIZE)))
		syscall(SYS_sigaltstack,
			&(stack_t){ .ss_sp = signal_stack, .ss_size = SIGNAL_STACK_SIZE }, NULL);
}

static void thread_ends(void *unused UNUSED)
{
	stack_t stack;

	if (has_stopped)
		return;
	syscall(SYS_timer_delete, timer_id);
	if (signal_stack && syscall(SYS_sigaltstack, NULL, &stack) == 0 &&
	    stack.ss_sp == signal_stack &&
	    syscall(SYS_sigaltstack, &(stack_t){ .ss_flags = SS_DISABLE }, NULL) == 0)
		munmap(signal_stack, SIGNAL_STACK_SIZE);
}

static void begin(enum sample_event_kind kind, pid_t parent)
{
	int saved_errno = errno;
	struct timer_slot *slot = take_slot(kind);

	if (slot) {
		slot->event.parent = parent;
		if (kind == EVENT_EXEC)
			syscall(SYS_prctl, PR_GET_NAME, slot->event.name);
		post(slot);
	}
	if (!has_stopped) {
		give_signal_stack();
		pthread_setspecific(thread_key, timers);
		start_timer();
	}
	errno = saved_errno;
}

static bool is_in_our_namespace(const struct timer_shm *shm)
{
	struct stat namespace;

	return stat("/proc/self/ns/pid", &namespace) < 0 || namespace.st_ino == shm->pid_namespace;
}

static void after_fork(void)
{
	timer_id = -1;
	writers = 0;
	has_stopped = has_stopped || getppid() == 0;
	if (!has_stopped)
		begin(EVENT_FORK, getppid());
}

static void fit_address_space(struct timer_shm *shm)
{
	struct rlimit limit = { RLIM_INFINITY, RLIM_INFINITY };
	size_t page = getpagesize();

	getrlimit(RLIMIT_AS, &limit);
	rlim_t affordable = limit.rlim_cur / ADDRESS_SPACE_DIVISOR / sizeof(*shm->slots);
	slot_count = MIN(MAX(affordable, FEWEST_SLOTS), TIMER_SLOTS);
	size_t kept = ((char *)(shm->slots + slot_count) - (char *)shm + page - 1) / page * page;
	if (kept < sizeof(*shm))
		munmap((char *)shm + kept, sizeof(*shm) - kept);
}

static struct timer_shm *attach(void)
{
	struct timer_shm *shm;
	uint64_t token;
	int id;

	if (!segment_parse_address(getenv(TIMER_VARIABLE), &id, &token) ||
	    !(shm = segment_attach(id, sizeof(*shm))))
		return NULL;
	fit_address_space(shm);
	if (shm->token == token && is_in_our_namespace(shm))
		return shm;
	shmdt(shm);
	return NULL;
}

/* Another library's constructor may start threads before this one's has run. */
__attribute__((constructor)) static void process_begins(void)
{
	static _Atomic bool has_tried;
	int saved_errno = errno;

	if (!atomic_exchange(&has_tried, true) && borrow_action() &&
	    pthread_key_create(&thread_key, thread_ends) == 0 && (timers = attach())) {
		period_ns = timers->period_ns;
		install_handler();
		pthread_atfork(NULL, NULL, after_fork);
		begin(EVENT_EXEC, 0);
	}
	errno = saved_errno;
}

bool threads_are_watched(void)
{
	process_begins();
	return timers && !has_stopped;
}

void watched_thread_begins(void)
{
	/* Before glibc 2.34, a libpthread that is loaded late takes the signal. */
	install_handler();
	begin(EVENT_FORK, 0);
}

/* From glibc 2.34 on, its first call takes the signal. */
/* NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name) */
HOOK int pthread_cancel(pthread_t thread)
{
	int result = NEXT(pthread_cancel)(thread);

	if (timers && !has_stopped)
		install_handler();
	return result;
}

/* A signal that does not fit would end the program. The threads' own stacks must then do. */
/* NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name) */
HOOK int sigaltstack(const stack_t *stack, stack_t *old)
{
	int saved_errno = errno;
	size_t needed = MAX(getauxval(AT_MINSIGSTKSZ), USUAL_SIGNAL_FRAME) + HANDLER_FRAME;

	if (stack && !(stack->ss_flags & SS_DISABLE) && stack->ss_size < needed) {
		has_small_signal_stack = true;
		if (timers && !has_stopped)
			install_handler();
	}
	errno = saved_errno;
	return (int)syscall(SYS_sigaltstack, stack, old);
}

/* A sampler that has let one wait run out is not waited for until it has gone on. */
static void await_sampler(void)
{
	static _Atomic uint32_t stuck_at = UINT32_MAX;
	int64_t deadline = 0;
	uint32_t wanted = last_sample, handled;

	writers++;
	while (wanted && !has_stopped && (int32_t)((handled = timers->handled) - wanted) < 0 &&
	       handled != stuck_at) {
		int64_t now = read_clock(CLOCK_MONOTONIC);
		deadline = deadline ? deadline : now + UNLOAD_PATIENCE;
		if (now >= deadline) {
			stuck_at = handled;
			break;
		}
		syscall(SYS_futex, &timers->posts, FUTEX_WAKE, 1);
		syscall(SYS_futex, &timers->handled, FUTEX_WAIT, handled,
			&(struct timespec){ 0, deadline - now });
	}
	writers--;
}

static int count_unloads(struct dl_phdr_info *info, size_t size UNUSED, void *count)
{
	*(uint64_t *)count = info->dlpi_subs;
	return 1;
}

/* The sampler names code by the maps as they are, and the next library may get this one's place. */
HOOK int dlclose(void *handle)
{
	int saved_errno = errno;
	uint64_t before = 0, after = 0;
	struct timer_slot *slot;

	if (!timers || has_stopped)
		return NEXT(dlclose)(handle);
	await_sampler();
	dl_iterate_phdr(count_unloads, &before);
	errno = saved_errno;
	int result = NEXT(dlclose)(handle);
	dl_iterate_phdr(count_unloads, &after);
	if (after != before && (slot = take_slot(EVENT_UNLOAD)))
		post(slot);
	return result;
}

/* The slots would count against the program's limit on locked memory. */
/* NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name) */
HOOK int mlockall(int flags)
{
	if (timers && !atomic_exchange(&has_stopped, true)) {
		while (writers > 0)
			sched_yield();
		shmdt(timers);
	}
	return NEXT(mlockall)(flags);
}

void before_sandbox(void)
{
	char *variable = getenv(TIMER_VARIABLE);

	if (variable)
		*variable = '-';
	if (!atomic_exchange(&has_stopped, true) && timers)
		syscall(SYS_timer_delete, timer_id);
}
