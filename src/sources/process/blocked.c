#include "config.h"

#include "sources/process/blocked.h"

#include "base/file.h"
#include "base/scan.h"
#include "sources/process/tree.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/futex.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <sys/wait.h>
#include <sys/xattr.h>
#include <unistd.h>

#define MOST_POLLED 32
#define MOST_INHERITED 64

#define OUTSIDE(why) ((struct blocked){ AWAITS_OUTSIDE, .cause = WAIT_##why })
#define UNSURE(why) ((struct blocked){ AWAITS_UNSURE, .cause = WAIT_##why })
#define INSIDE(why) ((struct blocked){ AWAITS_JOB, .cause = WAIT_##why })
#define CHILD(pid) ((struct blocked){ AWAITS_CHILD, WAIT_OTHER, .child = (pid) })

/* Any pipe without a name that timem did not hand down is the job's own. */
static bool is_inherited_pipe(uint64_t inode)
{
	static uint64_t inodes[MOST_INHERITED];
	static int count = -1;
	struct stat file;

	if (count < 0) {
		count = 0;
		for (int fd = 0; fd < MOST_INHERITED; fd++)
			if (fstat(fd, &file) == 0 && S_ISFIFO(file.st_mode))
				inodes[count++] = file.st_ino;
	}
	for (int i = 0; i < count; i++)
		if (inodes[i] == inode)
			return true;
	return false;
}

/* By the link alone where that tells, since a stat of a file may wait for the same server. */
static struct blocked on_descriptor(const struct process *process, int fd)
{
	char path[48], link[64] = "", protocol[16] = "";
	uint64_t inode;

	snprintf(path, sizeof(path), "/proc/%d/fd/%d", process->live_thread, fd);
	if (readlink(path, link, sizeof(link) - 1) < 0)
		return OUTSIDE(OTHER);
	const char *pipe = after_prefix(link, "pipe:[");
	if (pipe && scan_number(&pipe, &inode))
		return process->predates_attach ? UNSURE(PIPE)
		       : is_inherited_pipe(inode)
			       ? OUTSIDE(PIPE)
			       : (struct blocked){ AWAITS_JOB, WAIT_PIPE, .pipe = inode };
	if (after_prefix(link, "socket:")) {
		getxattr(path, "system.sockprotoname", protocol, sizeof(protocol) - 1);
		return after_prefix(protocol, "UNIX") ? UNSURE(SOCKET) : OUTSIDE(SOCKET);
	}
	if (after_prefix(link, "/dev/pts/") || after_prefix(link, "/dev/tty") ||
	    same(link, "/dev/console"))
		return OUTSIDE(TERMINAL);
	if (strstr(link, "[timerfd]"))
		return UNSURE(SLEEP);
	return *link == '/' && !after_prefix(link, "/dev/") ? UNSURE(STORAGE) : UNSURE(OTHER);
}

uint64_t process_own_pipe(const struct process *process, int fd)
{
	return on_descriptor(process, fd).pipe;
}

/* Event loops keep pipes and socket pairs to wake themselves, so only the rest tell. */
static struct blocked on_descriptors(const struct process *process, const int *fds, size_t count)
{
	struct blocked found = count > 0 ? UNSURE(POLL) : OUTSIDE(SLEEP);
	size_t inside = 0;

	for (size_t i = 0; i < count; i++) {
		struct blocked one = on_descriptor(process, fds[i]);
		if (count == 1 && one.cause != WAIT_OTHER && one.cause != WAIT_SOCKET)
			return one;
		inside += one.awaits == AWAITS_JOB;
		if (one.awaits != AWAITS_OUTSIDE)
			continue;
		if (found.awaits == AWAITS_OUTSIDE && found.cause != one.cause)
			return OUTSIDE(POLL);
		found = one;
	}
	return count > 0 && inside == count && process->activity.pipeline ? INSIDE(PIPE) : found;
}

static bool read_memory(const struct process *process, uint64_t address, void *to, size_t size)
{
	/* NOLINTNEXTLINE(performance-no-int-to-ptr) */
	struct iovec local = { to, size }, remote = { (void *)(uintptr_t)address, size };

	return process_vm_readv(process->live_thread, &local, 1, &remote, 1, 0) == (ssize_t)size;
}

/* Each of these gets the arguments of a system call. */
struct call {
	struct tree *tree;
	const struct process *process;
	uint64_t args[6];
};

static struct blocked in_transfer(const struct call *call)
{
	return on_descriptor(call->process, (int)call->args[0]);
}

static struct blocked in_poll(const struct call *call)
{
	struct pollfd polled[MOST_POLLED];
	int fds[MOST_POLLED];
	size_t count = 0, size = (unsigned)call->args[1];

	if (size > MOST_POLLED ||
	    !read_memory(call->process, call->args[0], polled, size * sizeof(*polled)))
		return UNSURE(POLL);
	for (size_t i = 0; i < size; i++)
		if (polled[i].fd >= 0)
			fds[count++] = polled[i].fd;
	return on_descriptors(call->process, fds, count);
}

static struct blocked in_select(const struct call *call)
{
	int fds[MOST_POLLED], end = MIN((int)call->args[0], FD_SETSIZE);
	size_t count = 0;

	for (int which = 1; which <= 2 && end > 0; which++) {
		fd_set set = { 0 };
		if (call->args[which] && !read_memory(call->process, call->args[which], &set,
						      (end + 63) / 64 * sizeof(uint64_t)))
			return UNSURE(POLL);
		for (int fd = 0; fd < end && count < MOST_POLLED; fd++)
			if (FD_ISSET(fd, &set))
				fds[count++] = fd;
	}
	/* With no timeout either, it awaits a signal, as make does for its children. */
	return count == 0 && !call->args[4] ? CHILD(0) : on_descriptors(call->process, fds, count);
}

static struct blocked in_epoll(const struct call *call)
{
	struct buf *text = &call->tree->reader.text;
	int fds[MOST_POLLED];
	size_t count = 0;
	uint64_t fd;

	file_read(text, "/proc/%d/fdinfo/%d", call->process->live_thread, (int)call->args[0]);
	for (const char *next = buf_text(text);
	     count < MOST_POLLED && (next = strstr(next, "tfd:"));)
		if (next += strlen("tfd:"), scan_number(&next, &fd))
			fds[count++] = (int)fd;
	return count > 0 ? on_descriptors(call->process, fds, count) : UNSURE(POLL);
}

/* If no other thread can wake it, a timed wait is a sleep, and one on shared memory is for a lock.
 */
static struct blocked in_futex(const struct call *call)
{
	if (call->args[3])
		return UNSURE(SLEEP);
	/* pthread_join uses the shared kind too. */
	return call->args[1] & FUTEX_PRIVATE_FLAG || call->process->stat.threads > 1 ? INSIDE(OTHER)
										     : UNSURE(LOCK);
}

/* After `flock 9` in a script, the process that took the lock has ended. */
static struct blocked by_holder(const struct tree *tree, pid_t holder)
{
	if (tree_find(tree, holder))
		return INSIDE(LOCK);
	return holder == 0 || (getpgid(holder) < 0 && errno == ESRCH) ? UNSURE(LOCK)
								      : OUTSIDE(LOCK);
}

/* In /proc/locks, "1: FLOCK ADVISORY WRITE PID ..." is followed by "1: -> FLOCK ..." for each
 * waiter. */
static struct blocked in_lock(const struct call *call)
{
	struct buf *text = &call->tree->reader.text;
	uint64_t holder = 0, pid;

	if (call->tree->count < 2 || file_read(text, "/proc/locks") < 0)
		return OUTSIDE(LOCK);
	for (const char *line = text->data; line; line = scan_next_line(line)) {
		const char *rest = line + strcspn(line, " \n"),
			   *number = rest + strcspn(rest, "0123456789\n");
		if (!scan_number(&number, &pid))
			continue;
		if (!after_prefix(rest + strspn(rest, " "), "->"))
			holder = pid;
		else if (pid == (uint64_t)call->process->pid)
			return by_holder(call->tree, (pid_t)holder);
	}
	return OUTSIDE(LOCK);
}

static struct blocked in_wait4(const struct call *call)
{
	return CHILD(MAX((pid_t)call->args[0], 0));
}

/* clang-format off */
#define ALWAYS(name, whom, why) { SYS_##name, .blocked = { AWAITS_##whom, .cause = WAIT_##why } }
#define BY_ARGUMENTS(name, function) { SYS_##name, .read = (function) }
static const struct {
	long number;
	struct blocked (*read)(const struct call *call);
	struct blocked blocked;
} calls[] = {
	ALWAYS(nanosleep, OUTSIDE, SLEEP), ALWAYS(clock_nanosleep, OUTSIDE, SLEEP),
	ALWAYS(io_getevents, OUTSIDE, STORAGE), ALWAYS(fsync, OUTSIDE, STORAGE),
	ALWAYS(waitid, CHILD, OTHER), ALWAYS(clone, CHILD, OTHER),
	ALWAYS(rt_sigsuspend, CHILD, OTHER), ALWAYS(rt_sigtimedwait, CHILD, OTHER),
	BY_ARGUMENTS(wait4, in_wait4), BY_ARGUMENTS(futex, in_futex),
	BY_ARGUMENTS(flock, in_lock), BY_ARGUMENTS(fcntl, in_lock),
	BY_ARGUMENTS(read, in_transfer), BY_ARGUMENTS(readv, in_transfer),
	BY_ARGUMENTS(write, in_transfer), BY_ARGUMENTS(writev, in_transfer),
	BY_ARGUMENTS(pread64, in_transfer), BY_ARGUMENTS(pwrite64, in_transfer),
	BY_ARGUMENTS(recvfrom, in_transfer), BY_ARGUMENTS(recvmsg, in_transfer),
	BY_ARGUMENTS(sendto, in_transfer), BY_ARGUMENTS(sendmsg, in_transfer),
	BY_ARGUMENTS(connect, in_transfer), ALWAYS(accept4, UNSURE, SOCKET),
	BY_ARGUMENTS(sendfile, in_transfer), BY_ARGUMENTS(ppoll, in_poll),
	BY_ARGUMENTS(pselect6, in_select), BY_ARGUMENTS(epoll_pwait, in_epoll),
#ifdef SYS_accept
	ALWAYS(accept, UNSURE, SOCKET),
#endif
#if defined(__x86_64__) || defined(__powerpc64__)
	ALWAYS(vfork, CHILD, OTHER), ALWAYS(pause, CHILD, OTHER), BY_ARGUMENTS(poll, in_poll),
	BY_ARGUMENTS(select, in_select), BY_ARGUMENTS(epoll_wait, in_epoll),
#endif
};

/* Parts of the kernel's names, which change less than the whole. The first that matches counts. */
static const struct {
	const char *part;
	struct blocked blocked;
} channels[] = {
	{ "nanosleep", { AWAITS_OUTSIDE, .cause = WAIT_SLEEP } },
	{ "locks_", { AWAITS_OUTSIDE, .cause = WAIT_LOCK } },
	{ "flock", { AWAITS_OUTSIDE, .cause = WAIT_LOCK } },
	{ "setlk", { AWAITS_OUTSIDE, .cause = WAIT_LOCK } },
	{ "semtimedop", { AWAITS_UNSURE, .cause = WAIT_LOCK } },
	{ "pipe", { AWAITS_UNSURE, .cause = WAIT_PIPE } },
	{ "partner", { AWAITS_UNSURE, .cause = WAIT_PIPE } },
	{ "unix_", { AWAITS_UNSURE, .cause = WAIT_SOCKET } },
	{ "sk_", { AWAITS_OUTSIDE, .cause = WAIT_SOCKET } },
	{ "skb_", { AWAITS_OUTSIDE, .cause = WAIT_SOCKET } },
	{ "tty", { AWAITS_OUTSIDE, .cause = WAIT_TERMINAL } },
	{ "poll", { AWAITS_UNSURE, .cause = WAIT_POLL } },
	{ "select", { AWAITS_UNSURE, .cause = WAIT_POLL } },
	{ "futex", { AWAITS_JOB, .cause = WAIT_OTHER } },
	{ "do_wait", { AWAITS_CHILD, .cause = WAIT_OTHER } },
	{ "clone", { AWAITS_CHILD, .cause = WAIT_OTHER } },
	{ "fork", { AWAITS_CHILD, .cause = WAIT_OTHER } },
	{ "sigsuspend", { AWAITS_CHILD, .cause = WAIT_OTHER } },
	{ "sigtimedwait", { AWAITS_CHILD, .cause = WAIT_OTHER } },
};
/* clang-format on */

static struct blocked by_channel(struct tree *tree, pid_t pid, pid_t thread,
				 struct blocked otherwise)
{
	struct buf *text = &tree->reader.text;

	if (file_read_kernel(text, "/proc/%d/task/%d/wchan", pid, thread) == 0)
		for (size_t i = 0; i < COUNT_OF(channels); i++)
			if (strstr(text->data, channels[i].part))
				return channels[i].blocked;
	return otherwise;
}

/* False if the call does not tell. */
static bool by_call(struct tree *tree, const struct process *process, pid_t thread,
		    struct blocked *blocked)
{
	struct call call = { tree, process, { 0 } };
	struct buf *text = &tree->reader.text;
	char *next;

	/* A 32-bit program has other numbers. */
	if (process->stat.stack_address <= UINT32_MAX ||
	    file_read_kernel(text, "/proc/%d/task/%d/syscall", process->pid, thread) < 0)
		return false;
	*blocked = (struct blocked){ .awaits = AWAITS_NOTHING };
	long number = strtol(text->data, &next, 10);
	if (next == text->data)
		return true;
	for (size_t i = 0; i < COUNT_OF(call.args); i++)
		call.args[i] = strtoull(next, &next, 16);
	for (size_t i = 0; i < COUNT_OF(calls); i++) {
		if (calls[i].number == number) {
			*blocked = calls[i].read ? calls[i].read(&call) : calls[i].blocked;
			return true;
		}
	}
	return false;
}

struct blocked blocked_read(struct tree *tree, const struct process *process, pid_t thread,
			    char state)
{
	struct blocked blocked;

	if (state == 'R')
		return (struct blocked){ .awaits = AWAITS_NOTHING };
	if (state == 'T' || state == 't')
		return OUTSIDE(STOPPED);
	if (state == 'Z' || state == 'X')
		return INSIDE(OTHER);
	if (!by_call(tree, process, thread, &blocked))
		return by_channel(tree, process->pid, thread,
				  state == 'D' ? OUTSIDE(STORAGE) : OUTSIDE(OTHER));
	/* The file may be a FIFO. */
	if (blocked.awaits == AWAITS_UNSURE && blocked.cause == WAIT_STORAGE)
		return state == 'D' ? OUTSIDE(STORAGE)
				    : by_channel(tree, process->pid, thread, OUTSIDE(STORAGE));
	return blocked;
}
