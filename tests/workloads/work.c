/*
 * A workload whose cost is known by construction. Its arguments are steps, done in order:
 *
 *     work hold 400 fork 4 [ meet sleep 100 ] wait
 *
 * A step that makes processes or threads takes their steps in brackets. `steps` lists them all.
 */
#include "config.h"

#include "libpreload/timem.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <linux/futex.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#define MIB (1L << 20)
#define PAGE 4096
#define STACK_SIZE MIB
#ifndef MADV_PAGEOUT
#define MADV_PAGEOUT 21
#endif

/* Shared by every process of the workload. */
static struct {
	int arrivals;
} * common;

static _Thread_local char *held;
static _Thread_local long held_size;
static int lifeline[2];
/* Which child of its `fork` or `each` this is, from 0. */
static long child_number;

static void do_steps(char **words);

static void check(int ok, const char *what)
{
	if (!ok) {
		perror(what);
		_exit(99);
	}
}

static long number(char **args)
{
	return strtol(args[0], NULL, 10);
}

static void touch(long start, long size, char value)
{
	for (long at = start; at < start + size; at += PAGE)
		((volatile char *)held)[at] = value;
}

static int unlinked_file(const char *directory)
{
	char path[64];

	snprintf(path, sizeof(path), "%s/timem-work-XXXXXX", directory);
	int fd = mkstemp(path);
	check(fd >= 0 && unlink(path) == 0, path);
	return fd;
}

/* No descriptor stays open, so the memory lasts exactly as long as its mappings. */
static void map(const char *kind, long size)
{
	int flags = MAP_SHARED, fd = -1;

	if (strcmp(kind, "private") == 0 || strcmp(kind, "thp") == 0)
		flags = MAP_PRIVATE | MAP_ANONYMOUS;
	else if (strcmp(kind, "hugetlb") == 0)
		flags = MAP_PRIVATE | MAP_ANONYMOUS | MAP_HUGETLB;
	else if (strcmp(kind, "shared") == 0)
		flags = MAP_SHARED | MAP_ANONYMOUS;
	else if (strcmp(kind, "memfd") == 0)
		fd = (int)syscall(SYS_memfd_create, "work", 0);
	else if (strcmp(kind, "shm") == 0)
		fd = unlinked_file("/dev/shm");
	else if (strcmp(kind, "file") == 0)
		fd = unlinked_file("/var/tmp"); /* /tmp is often a tmpfs */
	check(fd < 0 || ftruncate(fd, size) == 0, kind);
	if (kind[0] == '/')
		check((fd = open(kind, O_RDWR)) >= 0, kind);
	held_size = size;
	held = mmap(NULL, size, PROT_READ | PROT_WRITE, flags, fd, 0);
	check(held != MAP_FAILED, kind);
	madvise(held, size, strcmp(kind, "thp") == 0 ? MADV_HUGEPAGE : MADV_NOHUGEPAGE);
	if (fd >= 0)
		close(fd);
}

static void step_map(char **args)
{
	check(args[1] != NULL, "map");
	map(args[0], number(args + 1) * MIB);
}

static void step_hold(char **args)
{
	map("private", number(args) * MIB);
	touch(0, held_size, 1);
}

static void step_share(char **args)
{
	map("shared", number(args) * MIB);
	touch(0, held_size, 1);
}

static void step_rewrite(char **args)
{
	touch(0, number(args) * MIB, 2);
}

static void step_part(char **args)
{
	touch(child_number * number(args) * MIB, number(args) * MIB, 2);
}

static void step_scan(char **args)
{
	for (long at = 0, size = number(args) * MIB; at < size; at += PAGE)
		(void)((volatile char *)held)[at];
}

static void step_pageout(char **args)
{
	check(madvise(held, number(args) * MIB, MADV_PAGEOUT) == 0, "pageout");
}

static void step_free(char **args)
{
	(void)args;
	check(munmap(held, held_size) == 0, "munmap");
}

static long thread_cpu_us(void)
{
	struct timespec now;

	clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
	return now.tv_sec * 1000000 + now.tv_nsec / 1000;
}

static void step_spin(char **args)
{
	for (long end = thread_cpu_us() + number(args) * 1000; thread_cpu_us() < end;)
		for (volatile int i = 0; i < 20000; i++)
			;
}

static void step_sleep(char **args)
{
	struct timespec left = { number(args) / 1000, number(args) % 1000 * 1000000 };

	while (nanosleep(&left, &left) < 0)
		;
}

static void step_tick(char **args)
{
	for (long left = number(args); left > 0; left -= 1000)
		sleep(1);
}

static void transfer(long mebibytes, int writing)
{
	static char block[64 * 1024];
	int fd = open("/dev/zero", O_RDWR);

	for (long left = mebibytes * MIB; left > 0; left -= (long)sizeof(block))
		check((writing ? write(fd, block, sizeof(block))
			       : read(fd, block, sizeof(block))) == sizeof(block),
		      "/dev/zero");
	close(fd);
}

static void step_write(char **args)
{
	transfer(number(args), 1);
}

static void step_read(char **args)
{
	transfer(number(args), 0);
}

static void step_say(char **args)
{
	dprintf(STDOUT_FILENO, "%s %d\n", args[0], getpid());
}

static void step_await(char **args)
{
	char byte;

	(void)args;
	check(read(STDIN_FILENO, &byte, 1) >= 0, "stdin");
}

/* The bitset keeps each arrival from waking hundreds that wait for a later one. */
static void futex_for_count(int operation, int value, long count)
{
	syscall(SYS_futex, &common->arrivals, operation, value, NULL, NULL, 1U << count % 32);
}

static void step_meet(char **args)
{
	int arrivals = __atomic_add_fetch(&common->arrivals, 1, __ATOMIC_SEQ_CST);

	futex_for_count(FUTEX_WAKE_BITSET, INT_MAX, arrivals);
	while ((arrivals = __atomic_load_n(&common->arrivals, __ATOMIC_SEQ_CST)) < number(args))
		futex_for_count(FUTEX_WAIT_BITSET, arrivals, number(args));
}

static void step_counter(char **args)
{
	int fd = open(args[0], O_RDWR | O_CREAT, 0666);

	check(fd >= 0 && ftruncate(fd, PAGE) == 0, args[0]);
	common = mmap(NULL, PAGE, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
	check(common != MAP_FAILED, args[0]);
	close(fd);
}

static void step_wait(char **args)
{
	(void)args;
	while (waitpid(-1, NULL, __WALL) > 0 || errno == EINTR)
		;
}

static void step_outlive(char **args)
{
	char byte;

	(void)args;
	close(lifeline[1]);
	check(read(lifeline[0], &byte, 1) == 0, "lifeline");
}

static int run_block(void *block)
{
	do_steps(block);
	_exit(0);
}

static pid_t fork_block(char **block, long index)
{
	pid_t pid = fork();

	check(pid >= 0, "fork");
	if (pid == 0) {
		child_number = index;
		run_block(block);
	}
	return pid;
}

static void step_fork(char **args)
{
	for (long i = 0; i < number(args); i++)
		fork_block(args + 2, i);
}

static void step_each(char **args)
{
	for (long i = 0; i < number(args); i++)
		waitpid(fork_block(args + 2, i), NULL, 0);
}

static void step_clone(char **args)
{
	int flags = (strstr(args[0], "vm") ? CLONE_VM : 0) |
		    (strstr(args[0], "vfork") ? CLONE_VM | CLONE_VFORK : 0) |
		    (strstr(args[0], "sibling") ? CLONE_PARENT : 0) |
		    (strstr(args[0], "silent") ? 0 : SIGCHLD);
	char *stack =
		mmap(NULL, STACK_SIZE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	check(stack != MAP_FAILED && clone(run_block, stack + STACK_SIZE, flags, args + 2) > 0,
	      "clone");
}

static void *thread_main(void *block)
{
	do_steps(block);
	return NULL;
}

static pthread_t threads[4096];
static long thread_count;

static void step_thread(char **args)
{
	for (long i = 0; i < number(args); i++)
		check(pthread_create(&threads[thread_count++], NULL, thread_main, args + 2) == 0,
		      "thread");
}

static void step_join(char **args)
{
	(void)args;
	while (thread_count > 0)
		pthread_join(threads[--thread_count], NULL);
}

static void step_ignore(char **args)
{
	signal((int)number(args), SIG_IGN);
}

static void step_heed(char **args)
{
	signal((int)number(args), SIG_DFL);
}

static void step_become(char **args)
{
	struct sigaction no_zombies = { .sa_handler = SIG_DFL, .sa_flags = SA_NOCLDWAIT };
	const char *what = args[0];

	if (strcmp(what, "leader") == 0)
		check(setsid() > 0, what);
	else if (strcmp(what, "private") == 0)
		check(prctl(PR_SET_DUMPABLE, 0) == 0, what);
	else if (strcmp(what, "reaper") == 0)
		check(prctl(PR_SET_CHILD_SUBREAPER, 1) == 0, what);
	else if (strcmp(what, "headless") == 0)
		syscall(SYS_exit, 0);
	else
		check(strcmp(what, "careless") == 0 && sigaction(SIGCHLD, &no_zombies, NULL) == 0,
		      what);
}

static void step_name(char **args)
{
	check(prctl(PR_SET_NAME, args[0]) == 0, "name");
}

static void step_raise(char **args)
{
	raise((int)number(args));
}

static void step_exit(char **args)
{
	_exit((int)number(args));
}

static void step_breed(char **args)
{
	for (long generation = 0; generation < number(args); generation++) {
		usleep(1000);
		if (fork() > 0)
			_exit(0);
	}
}

static void step_push(char **args)
{
	timem_push_region(args[0]);
}

static void step_pop(char **args)
{
	timem_pop_region(strcmp(args[0], "-") == 0 ? NULL : args[0]);
}

static void step_pause(char **args)
{
	(void)args;
	timem_pause();
}

static void step_resume(char **args)
{
	(void)args;
	timem_resume();
}

static void step_regions(char **args)
{
	char name[32];

	for (long i = 0; i < number(args); i++) {
		snprintf(name, sizeof(name), "region %ld", i);
		timem_push_region(name);
		timem_pop_region(name);
	}
}

static void step_repeat(char **args)
{
	for (long i = 0; i < number(args); i++)
		do_steps(args + 2);
}

static void step_exec(char **args)
{
	check(execvp(args[0], args) == 0, args[0]);
}

static const struct step {
	const char *name;
	void (*run)(char **args);
	int args, has_block;
} steps[] = {
	{ "hold", step_hold, 1, 0 },   /* touch N MiB of new private memory */
	{ "share", step_share, 1, 0 }, /* the same, but forks write to the same pages */
	/* N MiB, untouched, of: private, thp, hugetlb, shared, memfd, shm, file, or a path */
	{ "map", step_map, 2, 0 },
	{ "rewrite", step_rewrite, 1, 0 }, /* write to N MiB of the last of those again */
	{ "part", step_part, 1, 0 },       /* write to the N MiB of it that are this child's */
	{ "scan", step_scan, 1, 0 },       /* read N MiB of it */
	{ "pageout", step_pageout, 1, 0 }, /* swap N MiB of it out */
	{ "free", step_free, 0, 0 },       /* unmap the last of those */
	{ "spin", step_spin, 1, 0 },       /* use N ms of CPU */
	{ "sleep", step_sleep, 1, 0 },     /* N ms */
	{ "tick", step_tick, 1, 0 },       /* N ms, waking each second */
	{ "write", step_write, 1, 0 },     /* N MiB */
	{ "read", step_read, 1, 0 },       /* N MiB */
	{ "say", step_say, 1, 0 },         /* print the word and the pid */
	{ "await", step_await, 0, 0 },     /* a byte of stdin, or its end */
	{ "meet", step_meet, 1, 0 },       /* until there have been N arrivals in all */
	{ "counter", step_counter, 1, 0 }, /* count arrivals in this file, as others can */
	{ "wait", step_wait, 0, 0 },       /* for all children */
	{ "outlive", step_outlive, 0,
	  0 },                           /* until all other processes of the workload have ended */
	{ "fork", step_fork, 1, 1 },     /* N children at once */
	{ "each", step_each, 1, 1 },     /* N children, each waited for */
	{ "clone", step_clone, 1, 1 },   /* one child: any of vm, vfork, sibling, silent */
	{ "thread", step_thread, 1, 1 }, /* N threads */
	{ "join", step_join, 0, 0 },     /* all threads */
	{ "ignore", step_ignore, 1, 0 }, /* signal N */
	{ "heed", step_heed, 1, 0 },     /* signal N again */
	{ "become", step_become, 1, 0 }, /* leader, private, reaper, headless or careless */
	{ "name", step_name, 1, 0 },     /* set the process's name */
	{ "raise", step_raise, 1, 0 },   /* signal N */
	{ "exit", step_exit, 1, 0 },     /* with code N */
	{ "push", step_push, 1, 0 },     /* a region */
	{ "pop", step_pop, 1, 0 },       /* a region; "-" is the innermost */
	{ "pause", step_pause, 0, 0 },   /* the regions */
	{ "resume", step_resume, 0, 0 }, /* the regions */
	{ "regions", step_regions, 1, 0 }, /* enter and leave N different ones */
	{ "repeat", step_repeat, 1, 1 },   /* N times, in this thread */
	{ "exec", step_exec, 1, 0 },       /* the rest of the words */
	{ "breed", step_breed, 1, 0 },     /* hand over to a new child each ms, N times */
};

static char **skip_block(char **words)
{
	int depth = 0;

	do {
		check(*words != NULL, "a bracket is missing");
		depth += (strcmp(*words, "[") == 0) - (strcmp(*words, "]") == 0);
		words++;
	} while (depth > 0);
	return words;
}

static void do_steps(char **words)
{
	const struct step *end = steps + sizeof(steps) / sizeof(*steps);

	while (*words && strcmp(*words, "]") != 0) {
		const struct step *step = steps;
		while (step < end && strcmp(step->name, *words) != 0)
			step++;
		check(step < end && (!step->args || words[1]), *words);
		step->run(words + 1);
		words += 1 + step->args;
		if (step->has_block)
			words = skip_block(words);
	}
}

int main(int argc, char **argv)
{
	common = mmap(NULL, PAGE, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
	check(argc > 0 && common != MAP_FAILED && pipe(lifeline) == 0, "setup");
	do_steps(argv + 1);
	return 0;
}
