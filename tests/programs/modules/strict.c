/*
 * strict HOW [busy]: locks its memory or enters a sandbox, in which any system call that it does
 * not make itself is fatal. If busy, it has a thread and regions, before that and after.
 */
#include "libpreload/timem.h"

#include <linux/filter.h>
#include <linux/seccomp.h>
#include <pthread.h>
#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#define ALLOW(call)                                            \
	BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_##call, 0, 1), \
		BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW)

/* Through `syscall`, the helper does not see it coming. */
static long allow_few_calls(int is_hidden)
{
	struct sock_filter rules[] = {
		BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
		ALLOW(write),
		ALLOW(brk),
		ALLOW(getrandom),
		ALLOW(clone),
		ALLOW(set_robust_list),
		ALLOW(rt_sigprocmask),
		ALLOW(wait4),
		ALLOW(exit_group),
		BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_KILL_PROCESS),
	};
	struct sock_fprog filter = { sizeof(rules) / sizeof(*rules), rules };

	if (is_hidden ? syscall(SYS_prctl, PR_SET_NO_NEW_PRIVS, 1L, 0L, 0L, 0L)
		      : prctl(PR_SET_NO_NEW_PRIVS, 1L, 0L, 0L, 0L))
		return -1;
	return syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER, 0L, &filter);
}

static void *use_region(void *name)
{
	timem_push_region(name);
	void *volatile block = malloc(100);
	free(block);
	timem_pop_region(name);
	return NULL;
}

static void use_thread(void)
{
	pthread_attr_t small;
	pthread_t thread;

	pthread_attr_init(&small);
	pthread_attr_setstacksize(&small, 256 << 10);
	if (pthread_create(&thread, &small, use_region, "thread") == 0)
		pthread_join(thread, NULL);
}

int main(int argc, char **argv)
{
	int is_busy = argc > 2, status = 0;

	if (is_busy) {
		use_region("before");
		use_thread();
	}
	if (strcmp(argv[1], "mlock") == 0 ? mlockall(MCL_CURRENT | MCL_FUTURE)
					  : allow_few_calls(strcmp(argv[1], "hidden") == 0)) {
		perror("strict");
		return 1;
	}
	if (is_busy)
		use_region("after");
	if (fork() == 0)
		exit(0);
	wait(&status);
	return status == 0 && write(STDOUT_FILENO, "fine\n", 5) == 5 ? 0 : 2;
}
