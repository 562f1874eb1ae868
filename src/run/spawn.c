#include "config.h"

#include "run/spawn.h"

#include "record/exit_info.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

/*
 * vfork, because it is the quickest, and safe in a process without handlers or threads. Not
 * posix_spawnp: it will not run a script that lacks "#!", and it leaves signals 32 and 33 ignored.
 */
/* NOLINTBEGIN(clang-analyzer-security.insecureAPI.vfork, clang-analyzer-unix.Vfork) */
pid_t spawn_command(const struct plan *plan, char *const *environment,
		    const struct signals *signals, int *exec_error)
{
	volatile int cause = 0;
	pid_t pid = vfork();

	if (pid == 0) {
		signals_restore(signals);
		for (int fd = STDIN_FILENO; plan->streams && fd <= STDERR_FILENO; fd++)
			if (plan->streams[fd] >= 0)
				dup2(plan->streams[fd], fd);
		execvpe(plan->program ? plan->program : plan->argv[0], plan->argv, environment);
		cause = errno;
		_exit(cause == ENOENT ? STATUS_NOT_FOUND : STATUS_CANNOT_RUN);
	}
	*exec_error = cause;
	return pid;
}
/* NOLINTEND(clang-analyzer-security.insecureAPI.vfork, clang-analyzer-unix.Vfork) */
