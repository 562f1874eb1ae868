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
pid_t spawn_command(char *const *argv, char *const *environment, const struct signals *signals,
		    int *exec_error)
{
	volatile int cause = 0;
	pid_t pid = vfork();

	if (pid == 0) {
		signals_restore(signals);
		execvpe(argv[0], argv, environment);
		cause = errno;
		_exit(cause == ENOENT ? STATUS_NOT_FOUND : STATUS_CANNOT_RUN);
	}
	*exec_error = cause;
	return pid;
}
/* NOLINTEND(clang-analyzer-security.insecureAPI.vfork, clang-analyzer-unix.Vfork) */
