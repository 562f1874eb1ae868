#include "config.h"

#include "cli/csv_log.h"

#include "base/clock.h"
#include "report/csv.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#define LONGEST_HEADER (64 * KIB)
/* Whoever has the lock may have been stopped. */
#define LOCK_PATIENCE (10 * SECOND)
#define LOCK_RETRY_US 1000

struct log {
	struct buf start;
	bool lacks_newline; /* at its end, as after a full disk or an editor */
};

/* -1 unless the sink is a file that is added to. */
static off_t size_of(const struct sink *sink)
{
	struct stat file;
	bool is_log = sink->is_open && sink->mode == SINK_APPEND && fstat(sink->fd, &file) == 0 &&
		      S_ISREG(file.st_mode);

	return is_log ? file.st_size : -1;
}

static int read_log(const struct sink *sink, off_t size, struct log *log, struct error *err)
{
	char by_descriptor[32], last = '\n';

	snprintf(by_descriptor, sizeof(by_descriptor), "/proc/self/fd/%d", sink->fd);
	int fd = open(by_descriptor, O_RDONLY | O_CLOEXEC);
	if (fd < 0)
		fd = open(buf_text(&sink->path), O_RDONLY | O_CLOEXEC | O_NONBLOCK);
	ssize_t len = fd >= 0 && buf_reserve(&log->start, LONGEST_HEADER)
			      ? read(fd, log->start.data, LONGEST_HEADER)
			      : -1;
	int cause = errno;
	if (len >= 0) {
		log->start.data[log->start.len = len] = '\0';
		log->lacks_newline = pread(fd, &last, 1, size - 1) == 1 && last != '\n';
	}
	if (fd >= 0)
		close(fd);
	if (len < 0)
		return error_set(err, cause, "%s: cannot read its header", buf_text(&sink->path));
	if (!csv_is_header(log->start.data))
		return error_set(err, 0, "%s: its first line is not a header of --csv, with commas",
				 buf_text(&sink->path));
	return 0;
}

/* fcntl's locks reach across NFS. Where there are none, the worst is a second header. */
static void lock(int fd)
{
	struct flock whole = { .l_type = F_WRLCK };
	int64_t deadline = clock_now() + LOCK_PATIENCE;

	while (fcntl(fd, F_SETLK, &whole) < 0 && (errno == EAGAIN || errno == EACCES) &&
	       clock_now() < deadline)
		usleep(LOCK_RETRY_US);
}

int csv_log_check(const struct sink *sink, struct error *err)
{
	struct log log = { 0 };
	off_t size = size_of(sink);
	int result = size > 0 ? read_log(sink, size, &log, err) : 0;

	buf_free(&log.start);
	return result;
}

int csv_log_prepare(const struct sink *sink, const struct record *record, struct buf *out,
		    struct buf *left_out, struct error *err)
{
	struct log log = { 0 };
	int result = 0;

	if (size_of(sink) == 0)
		lock(sink->fd);
	off_t size = size_of(sink);
	if (size > 0) {
		result = read_log(sink, size, &log, err);
		buf_puts(out, log.lacks_newline ? "\n" : "");
	} else {
		csv_header(&log.start, record->counters, record->counter_count);
		buf_puts(out, buf_text(&log.start));
	}
	const char *header = buf_text(&log.start);
	csv_rows(out, header, record);
	for (size_t i = 0; result == 0 && i < record->counter_count; i++) {
		const struct counter *counter = &record->counters[i];
		if (measured(counter->value) && !csv_has_column(header, counter->name))
			buf_printf(left_out, "%s%s", left_out->len ? ", " : "", counter->name);
	}
	out->failed |= log.start.failed;
	buf_free(&log.start);
	return result;
}
