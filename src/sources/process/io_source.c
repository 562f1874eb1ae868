/*
 * Bytes read and written by the processes that timem reaps. A zombie's own /proc/PID/io is closed
 * to everyone but root, but the reap adds it to timem's, so the change across the reap is exact.
 */
#include "config.h"

#include "sources/sources.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

struct io_state {
	int fd;
	struct proc_io before;
	bool failed;
	bool is_unaccounted; /* such a kernel gives zeros for storage in rusage */
};

/* Returns the size of the read, which is itself I/O that the next totals will include. */
static size_t read_totals(struct io_state *io, struct proc_io *totals)
{
	char text[512];
	ssize_t len = pread(io->fd, text, sizeof(text) - 1, 0);

	text[MAX(len, 0)] = '\0';
	io->failed |= !proc_parse_io(text, totals);
	return MAX(len, 0);
}

static enum source_opening io_open(void *state, struct job *job, struct error *err)
{
	struct io_state *io = state;

	io->fd = open("/proc/self/io", O_RDONLY | O_CLOEXEC);
	if (io->fd < 0) {
		error_set(err, errno, "cannot open /proc/self/io");
		io->is_unaccounted = err->cause == ENOENT && job_has_proc(job);
		if (io->is_unaccounted)
			return SOURCE_READY;
		record_explain(job->record, NEED_IO, REASON_NO_PROC_IO, err->text);
		return SOURCE_IDLE;
	}
	record_observe(job->record, METRIC_READ, 0);
	record_observe(job->record, METRIC_WRITTEN, 0);
	return SOURCE_READY;
}

static void io_before_reap(void *state, struct job *job UNUSED, pid_t pid UNUSED)
{
	struct io_state *io = state;

	size_t len = read_totals(io, &io->before);
	io->before.read += len;
}

static void io_after_reap(void *state, struct job *job, pid_t pid UNUSED,
			  const struct rusage *usage UNUSED)
{
	struct io_state *io = state;
	struct proc_io after;

	read_totals(io, &after);
	if (io->failed)
		return;
	record_observe(job->record, METRIC_READ, excess(after.read, io->before.read));
	record_observe(job->record, METRIC_WRITTEN, excess(after.written, io->before.written));
}

static void io_finish(void *state, struct job *job)
{
	const struct io_state *io = state;

	for (enum metric id = METRIC_READ; io->is_unaccounted && id <= METRIC_DISK_WRITTEN; id++) {
		job->record->metrics[id] = UNMEASURED;
		record_note(job->record, metric_info[id].name, REASON_NOT_SUPPORTED,
			    "this kernel does not account for I/O");
	}
	if (io->failed) {
		job->record->metrics[METRIC_READ] = job->record->metrics[METRIC_WRITTEN] =
			UNMEASURED;
		record_explain(job->record, NEED_IO, REASON_NO_PROC_IO,
			       "cannot read /proc/self/io");
	}
}

static void io_close(void *state, struct job *job UNUSED)
{
	const struct io_state *io = state;

	if (io->fd >= 0)
		close(io->fd);
}

const struct source io_source = {
	.name = "io",
	.serves = NEED_IO,
	.state_size = sizeof(struct io_state),
	.open = io_open,
	.before_reap = io_before_reap,
	.after_reap = io_after_reap,
	.finish = io_finish,
	.close = io_close,
};
