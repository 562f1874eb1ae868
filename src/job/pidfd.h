/* Process descriptors (Linux 5.3), which most libcs in use do not wrap. Failure sets errno. */
#ifndef TIMEM_JOB_PIDFD_H
#define TIMEM_JOB_PIDFD_H

#include <errno.h>
#include <stddef.h>
#include <sys/syscall.h>
#include <unistd.h>

#if defined(SYS_pidfd_open) && defined(SYS_pidfd_send_signal)

static inline int pidfd_of(pid_t pid)
{
	return (int)syscall(SYS_pidfd_open, pid, 0);
}

static inline int pidfd_signal(int pidfd, int number)
{
	return (int)syscall(SYS_pidfd_send_signal, pidfd, number, NULL, 0);
}

#else

static inline int pidfd_of(pid_t pid)
{
	(void)pid;
	errno = ENOSYS;
	return -1;
}

static inline int pidfd_signal(int pidfd, int number)
{
	(void)number;
	return pidfd_of(pidfd);
}

#endif

#endif
