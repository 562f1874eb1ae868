#include "config.h"

#include "programs/avail/isolate.h"

#include "base/clock.h"
#include "base/file.h"
#include "base/signame.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

static bool set_up_child(pid_t parent)
{
	const struct rlimit no_core = { 0, 0 };
	int null = open("/dev/null", O_RDWR);

	/* A library that hangs must not outlive a Ctrl-C. */
	prctl(PR_SET_PDEATHSIG, SIGKILL);
	setrlimit(RLIMIT_CORE, &no_core);
	for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++)
		if (dup2(null, fd) < 0)
			return false;
	close(null);
	return getppid() == parent;
}

/* The final NUL is sent too, to tell a whole answer from a library's call of exit(0). */
static bool answer(isolated_work *work, void *context, int channel)
{
	struct buf text = { 0 };

	work(context, &text);
	bool sent = !text.failed && file_write(channel, buf_text(&text), text.len + 1) == 0;
	buf_free(&text);
	return sent;
}

enum reception {
	RECEIVED,
	HUNG_UP,
	OVERDUE
};

static enum reception receive(int channel, int64_t deadline, struct buf *text)
{
	struct pollfd readable = { .fd = channel, .events = POLLIN };
	char chunk[16 * KIB];

	for (;;) {
		struct timespec left = time_until(deadline);
		if (ppoll(&readable, 1, &left, NULL) == 0)
			return OVERDUE;
		ssize_t len = read(channel, chunk, sizeof(chunk));
		if (len <= 0)
			return HUNG_UP;
		bool last = chunk[len - 1] == '\0';
		buf_add(text, chunk, (size_t)len - last);
		if (last)
			return RECEIVED;
	}
}

static int collect(pid_t child, int channel, int64_t timeout, struct buf *text, struct error *err)
{
	enum reception reception = receive(channel, clock_now() + timeout, text);
	int status = 0;

	/* This does not change the status of a child that is already dying. */
	if (reception != RECEIVED)
		kill(child, SIGKILL);
	/* Not waited for: stuck in a driver, it may outlive even that. */
	if (reception == OVERDUE)
		return error_set(err, 0, "did not finish within %.0f s", to_seconds(timeout));
	waitpid(child, &status, 0);
	if (reception == RECEIVED)
		return text->failed ? error_set(err, ENOMEM, "was not heard") : 0;
	if (WIFSIGNALED(status))
		return error_set(err, 0, "was killed by SIG%s", signame_of(WTERMSIG(status)).text);
	return error_set(err, 0, "exited with status %d before it had an answer",
			 WEXITSTATUS(status));
}

int isolate(isolated_work *work, void *context, int64_t timeout, struct buf *text,
	    struct error *err)
{
	pid_t parent = getpid();
	int ends[2];

	if (pipe2(ends, O_CLOEXEC) < 0)
		return error_set(err, errno, "could not start");
	pid_t child = fork();
	if (child == 0) {
		close(ends[0]);
		_exit(!(set_up_child(parent) && answer(work, context, ends[1])));
	}
	int cause = errno;
	close(ends[1]);
	int result = child < 0 ? error_set(err, cause, "could not start")
			       : collect(child, ends[0], timeout, text, err);
	close(ends[0]);
	return result;
}
