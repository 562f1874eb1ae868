#include "config.h"

#include "run/attach.h"

#include "base/file.h"
#include "base/scan.h"
#include "base/words.h"
#include "job/pidfd.h"

static int check_process(struct attachment *attachment, struct error *err)
{
	struct proc_reader *reader = &attachment->reader;
	pid_t pid = attachment->pid;
	struct proc_stat stat;
	uint64_t leader;

	if (!proc_is_ours())
		return error_set(err, 0, "--pid needs the /proc of this pid namespace");
	errno = ESRCH;
	if (pid == getpid() || !proc_read_stat(reader, pid, &stat))
		return error_set(err, errno == ENOENT ? ESRCH : errno, "cannot watch process %d",
				 pid);
	if (!proc_is_alive(&stat))
		return error_set(err, 0, "cannot watch process %d: it has already ended", pid);
	if (file_read_kernel(&reader->text, "/proc/%d/status", pid) == 0 &&
	    scan_keyed(reader->text.data, "Tgid:", &leader) && leader != (uint64_t)pid)
		return error_set(err, 0, "cannot watch %d: it is a thread of process %d", pid,
				 (pid_t)leader);
	attachment->start_ticks = stat.start_ticks;
	return 0;
}

int attach_open(struct attachment *attachment, pid_t pid, struct error *err)
{
	*attachment = (struct attachment){ .pid = pid, .pidfd = pidfd_of(pid) };
	if (check_process(attachment, err) == 0)
		return 0;
	attach_close(attachment);
	return -1;
}

bool attach_has_ended(struct attachment *attachment)
{
	struct proc_stat stat;

	if (!proc_read_stat(&attachment->reader, attachment->pid, &stat))
		return errno == ENOENT || errno == ESRCH;
	return stat.start_ticks != attachment->start_ticks || !proc_is_alive(&stat);
}

void attach_close(struct attachment *attachment)
{
	if (attachment->pidfd >= 0)
		close(attachment->pidfd);
	proc_reader_free(&attachment->reader);
}

char **attach_command_line(pid_t pid)
{
	struct buf text = { 0 };

	if (file_read(&text, "/proc/%d/cmdline", pid) < 0 || text.len == 0) {
		file_read_kernel(&text, "/proc/%d/comm", pid);
		buf_truncate(&text, excess(text.len, 1));
	}
	/* A server that rewrites its title pads it with NULs. */
	while (text.len > 0 && text.data[text.len - 1] == '\0')
		text.len--;
	char **words = words_split(buf_text(&text), text.len);
	buf_free(&text);
	return words;
}
