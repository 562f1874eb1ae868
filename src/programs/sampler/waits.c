#include "config.h"

#include "programs/sampler/waits.h"

#include "base/clock.h"
#include "base/hash.h"
#include "programs/sampler/channel.h"
#include "programs/sampler/stacks.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

/* The interval is this part of the time so far, within those bounds. */
#define INTERVAL_DIVISOR 30
#define SHORTEST_INTERVAL (5 * MILLISECOND)
#define LONGEST_INTERVAL (44 * MILLISECOND)
/*
 * With many threads the interval grows, so that observing takes this part of a core. What it left
 * unused in the last BUDGET_SPAN pays for new threads. Costs are reckoned rather than timed, since
 * to read a library once takes far longer.
 */
#define BUDGET_DIVISOR 100
#define BUDGET_SPAN SECOND
#define READ_COST (3 * MICROSECOND)
#define UNWIND_COST (30 * MICROSECOND)

/* A round that takes longer is put aside, so that the sampler hears when the job ends. */
#define LONGEST_ROUND (50 * MILLISECOND)

static int64_t cost;

static bool read_file(const struct thread *thread, const char *name, int *fd, char *text,
		      size_t size)
{
	char path[64];

	cost += READ_COST;
	if (*fd <= 0) {
		snprintf(path, sizeof(path), "/proc/%d/task/%d/%s", thread->process->pid,
			 thread->tid, name);
		*fd = open(path, O_RDONLY | O_CLOEXEC);
	}
	ssize_t len = *fd > 0 ? pread(*fd, text, size - 1, 0) : -1;
	text[MAX(len, 0)] = '\0';
	if (*fd >= first_unkept_descriptor) {
		cost += READ_COST;
		close(*fd);
		*fd = 0;
	}
	return len > 0;
}

/* How often it has been given a CPU; 0 if the kernel does not tell. */
static uint64_t read_runs(struct thread *thread)
{
	char text[80];
	const char *last = read_file(thread, "schedstat", &thread->schedstat_fd, text, sizeof(text))
				   ? strrchr(text, ' ')
				   : NULL;

	return last ? strtoull(last, NULL, 10) : 0;
}

static bool read_syscall(struct thread *thread, char *text, size_t size)
{
	if (read_file(thread, "syscall", &thread->syscall_fd, text, size))
		return true;
	if (errno != EPERM)
		return false;
	cost += UNWIND_COST;
	return channel_read_syscall(thread->process->pid, thread->tid, text, size);
}

/* The line ends in the stack pointer and the program counter. */
static bool parse_syscall(char *text, struct registers *registers)
{
	static const unsigned numbers[] = { REGISTER_PC, REGISTER_SP };

	for (size_t i = 0; i < COUNT_OF(numbers); i++) {
		char *blank = strrchr(text, ' ');
		if (!blank)
			return false;
		register_set(registers, numbers[i], strtoull(blank, NULL, 16));
		*blank = '\0';
	}
	return registers->value[REGISTER_SP] != 0;
}

/* For a thread that this user may not look into, such as a privileged program's. */
static uint32_t hidden_wait(struct thread *thread)
{
	struct proc_stat stat;

	cost += UNWIND_COST;
	if (!proc_read_stat_once(thread->tid, &stat)) {
		thread->has_gone = errno == ENOENT || errno == ESRCH;
		return 0;
	}
	if (!strchr("SDTt", stat.state))
		return 0;
	return stacks_node(&(struct stack){ .thread = thread }, PROFILE_UNSEEN_WAITS);
}

/* 0 if the thread is not blocked. */
static uint32_t find_wait(struct thread *thread, bool *is_whole)
{
	struct stack stack = { .thread = thread, .is_recent = true };
	struct registers registers = { 0 };
	char text[sizeof(((struct sampler_answer *)NULL)->text)];

	if (!read_syscall(thread, text, sizeof(text)))
		return hidden_wait(thread);
	if (!parse_syscall(text, &registers))
		return 0;
	cost += UNWIND_COST;
	unwind(&stack, &registers);
	*is_whole = stack.is_whole;
	/* It has woken, so that its stack changed as it was read. */
	if (!stack.is_whole && read_runs(thread) != thread->runs)
		stack.depth = 0;
	return stacks_node(&stack, stack.depth > 0 ? NULL : PROFILE_UNSEEN_WAITS);
}

void waits_add_until(struct thread *thread, int64_t time)
{
	stacks_add_time(thread->wait_node, 0, MAX(time - thread->observed, 0));
	thread->observed = time;
}

/*
 * A thread that has not run is where it was. But a broken stack gets a second look, since it may
 * pass through files that were mapped after the events that had been handled.
 */
static void observe(struct thread *thread, int64_t now)
{
	uint64_t runs = read_runs(thread);
	bool is_same_wait = thread->wait_node && runs && runs == thread->runs, is_whole = false;

	thread->runs = runs;
	if (!is_same_wait || !thread->is_wait_final) {
		thread->wait_node = find_wait(thread, &is_whole);
		thread->is_wait_final = is_whole || is_same_wait;
	}
	waits_add_until(thread, now);
}

/* False if time ran out. The next call then goes on with the threads that were left. */
static bool observe_round(int64_t now)
{
	static int64_t round_start = NEVER;

	if (round_start == NEVER) {
		round_start = now;
		cost = 0;
	}
	for (struct thread *thread = all_threads, *next; thread; thread = next) {
		next = thread->next;
		if (thread->observed >= round_start)
			continue;
		if (clock_now() - now > LONGEST_ROUND)
			return false;
		/* By now its last samples have been taken. */
		if (thread->has_gone)
			thread_remove(thread);
		else
			observe(thread, now);
	}
	round_start = NEVER;
	return true;
}

int64_t waits_observe(void)
{
	static int64_t start, paid_until;
	int64_t now = clock_now();

	start = start ? start : now;
	if (!observe_round(now))
		return now + 2 * LONGEST_ROUND;
	int64_t interval =
		MIN(MAX((now - start) / INTERVAL_DIVISOR, SHORTEST_INTERVAL), LONGEST_INTERVAL);
	paid_until = MAX(paid_until, now - BUDGET_SPAN) + cost * BUDGET_DIVISOR;
	interval = MAX(interval, paid_until - now);
	/* Uneven, so as not to keep step with a job that has a period of its own. */
	return now + interval * (768 + (int64_t)hash_word((uint64_t)now, 9)) / 1024;
}
