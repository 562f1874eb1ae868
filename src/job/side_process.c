#include "config.h"

#include "job/side_process.h"

#include "abi/probe.h"
#include "base/clock.h"
#include "base/locate.h"
#include "base/signame.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <poll.h>
#include <signal.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

/* Without close_range, descriptors above this are left open. */
#define HIGHEST_CLOSED_DESCRIPTOR 1023

/* A hung probe must not hold open a pipe whose reader waits for the job's end. */
static void close_from(int first)
{
#ifdef SYS_close_range
	if (syscall(SYS_close_range, first, ~0U, 0) == 0)
		return;
#endif
	for (int fd = first; fd <= HIGHEST_CLOSED_DESCRIPTOR; fd++)
		close(fd);
}

/* Runs after vfork. Returns only if it fails. */
static void become_program(const char *path, const char *const *words, int socket, int channel)
{
	const struct rlimit no_core = { 0, 0 };

	if (dup2(socket, PROBE_CHANNEL) < 0 || fcntl(PROBE_CHANNEL, F_SETFD, 0) < 0)
		return;
	close_from(PROBE_CHANNEL + 1);
	for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++) {
		close(fd);
		if (open("/dev/null", O_RDWR) != fd)
			return;
	}
	if (dup2(PROBE_CHANNEL, channel) < 0)
		return;
	setsid();
	setrlimit(RLIMIT_CORE, &no_core);
	execv(path, (char *const *)words);
}

/* NOLINTBEGIN(clang-analyzer-security.insecureAPI.vfork, clang-analyzer-unix.Vfork) */
static pid_t spawn(const char *path, const char *const *words, int socket, int channel)
{
	volatile int cause = 0;
	pid_t pid = vfork();

	if (pid == 0) {
		become_program(path, words, socket, channel);
		cause = errno;
		_exit(1);
	}
	if (pid < 0 || cause == 0)
		return pid;
	waitpid(pid, NULL, 0);
	errno = cause;
	return -1;
}
/* NOLINTEND(clang-analyzer-security.insecureAPI.vfork, clang-analyzer-unix.Vfork) */

int side_process_start(struct side_process *side, struct excluded_pids *excluded, const char *task,
		       struct error *err)
{
	const char *const words[] = { PROBE_NAME, task, NULL };
	char path[PATH_MAX];

	locate_libexec(PROBE_NAME, path, sizeof(path));
	return side_process_start_program(side, excluded, path, words, PROBE_CHANNEL, err);
}

int side_process_start_program(struct side_process *side, struct excluded_pids *excluded,
			       const char *path, const char *const *words, int channel,
			       struct error *err)
{
	int ends[2];

	if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends) < 0)
		return error_set(err, errno, "cannot make a socket for %s", words[0]);
	pid_t pid = spawn(path, words, ends[1], channel);
	int cause = errno;
	close(ends[1]);
	if (pid < 0) {
		close(ends[0]);
		return error_set_reason(err, REASON_NO_PROBE, cause, "cannot run %s", path);
	}
	*side = (struct side_process){ .pid = pid, .channel = ends[0], .excluded = excluded };
	if (!excluded_pids_add(excluded, pid, 0)) {
		side_process_stop(side, 0, err);
		return error_set_reason(err, REASON_NO_PROBE, ENOMEM, "cannot run %s", path);
	}
	return 0;
}

bool side_process_send(struct side_process *side, const void *message, size_t size)
{
	return send(side->channel, message, size, MSG_DONTWAIT | MSG_NOSIGNAL) == (ssize_t)size;
}

ssize_t side_process_receive(struct side_process *side, void *message, size_t size,
			     int64_t deadline)
{
	struct pollfd readable = { .fd = side->channel, .events = POLLIN };

	for (;;) {
		ssize_t len = recv(side->channel, message, size, MSG_DONTWAIT | MSG_TRUNC);
		if (len >= 0)
			return len;
		/* A probe that dies with our messages unread gives this once; its own follow. */
		if (errno == ECONNRESET)
			continue;
		if (errno != EAGAIN)
			return 0;
		struct timespec left = time_until(deadline);
		if (deadline == 0 || ppoll(&readable, 1, &left, NULL) <= 0)
			return -1;
	}
}

static bool await_hangup(struct side_process *side, int64_t deadline)
{
	char discarded;
	ssize_t len;

	shutdown(side->channel, SHUT_WR);
	do
		len = side_process_receive(side, &discarded, 1, deadline);
	while (len > 0 && clock_now() < deadline);
	close(side->channel);
	return len == 0;
}

int side_process_stop(struct side_process *side, int64_t deadline, struct error *err)
{
	struct excluded_pid *entry = excluded_pids_find(side->excluded, side->pid);
	bool hung_up = await_hangup(side, deadline);
	int wait_status = 0;

	if (entry && entry->reaped) {
		wait_status = entry->wait_status;
	} else if (!hung_up) {
		/* Not waited for: stuck in a driver, it may outlive even this. */
		kill(side->pid, SIGKILL);
		return error_set(err, 0, "did not answer in time");
	} else if (waitpid(side->pid, &wait_status, 0) > 0 && entry) {
		entry->reaped = true;
	}
	if (WIFSIGNALED(wait_status))
		return error_set(err, 0, "was killed by SIG%s",
				 signame_of(WTERMSIG(wait_status)).text);
	if (WEXITSTATUS(wait_status) != 0)
		return error_set(err, 0, "exited with status %d", WEXITSTATUS(wait_status));
	return 0;
}
