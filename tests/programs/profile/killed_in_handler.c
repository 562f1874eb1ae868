/* killed_in_handler N COMMAND...: N children die while timem's timer copies their stacks. */
#include "../modules/check.h"

#include <linux/filter.h>
#include <linux/seccomp.h>
#include <stddef.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

/* By raw system calls, since the timers stop for a sandbox that they hear of. */
static void await_sample(void)
{
	struct sock_filter rules[] = {
		BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
		BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_process_vm_readv, 0, 1),
		BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_KILL),
		BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
	};

	syscall(SYS_prctl, PR_SET_DUMPABLE, 0L);
	syscall(SYS_prctl, PR_SET_NO_NEW_PRIVS, 1L, 0L, 0L, 0L);
	syscall(SYS_prctl, PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &(struct sock_fprog){ 4, rules });
	while (clock() < 10 * CLOCKS_PER_SEC)
		for (volatile int i = 0; i < 1000000; i++)
			;
	_exit(0);
}

int main(int argc, char **argv)
{
	int status;

	CHECK(argc > 2);
	for (long left = strtol(argv[1], NULL, 10); left > 0; left--) {
		if (fork() == 0)
			await_sample();
		CHECK(wait(&status) > 0 && WIFSIGNALED(status));
	}
	return execvp(argv[2], argv + 2);
}
