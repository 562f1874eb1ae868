#include "config.h"

#include "cli/measure/header_log.h"

#include "base/clock.h"
#include "cli/blocking.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#define LONGEST_HEADER (64 * KIB)
/* Whoever has the lock may have been stopped. */
#define LOCK_TIMEOUT (10 * SECOND)
#define LOCK_RETRY_US 1000

struct log {
	int reader; /* or -1 */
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

static int open_to_read(const struct sink *sink)
{
	char by_descriptor[32];

	snprintf(by_descriptor, sizeof(by_descriptor), "/proc/self/fd/%d", sink->fd);
	int fd = open(by_descriptor, O_RDONLY | O_CLOEXEC);
	return fd >= 0 ? fd : open(buf_text(&sink->path), O_RDONLY | O_CLOEXEC | O_NONBLOCK);
}

/* Leaves `reader` open, since closing any descriptor of a file gives up its lock. */
static int read_log(const struct sink *sink, off_t size, const struct output_format *format,
		    struct log *log, struct error *err)
{
	char last;

	log->reader = open_to_read(sink);
	ssize_t len = log->reader >= 0 && buf_reserve(&log->start, LONGEST_HEADER)
			      ? read(log->reader, log->start.data, LONGEST_HEADER)
			      : -1;
	if (len < 0)
		return error_set(err, errno, "%s: cannot read its header", buf_text(&sink->path));
	log->start.data[log->start.len = len] = '\0';
	log->lacks_newline = pread(log->reader, &last, 1, size - 1) == 1 && last != '\n';
	const char *fault = format->check_header(log->start.data);
	return fault ? error_set(err, 0, "%s: %s", buf_text(&sink->path), fault) : 0;
}

static void log_free(struct log *log)
{
	if (log->reader >= 0)
		close(log->reader);
	buf_free(&log->start);
}

/*
 * A file grows a page at a time, so another's row may be seen half written. fcntl's locks reach
 * across NFS. Where there are none, the worst is a second header or an empty line.
 */
static void lock(int fd)
{
	struct flock whole = { .l_type = F_WRLCK };
	const struct blocking blocking = { .began = clock_now() };

	while (fcntl(fd, F_SETLK, &whole) < 0 && (errno == EAGAIN || errno == EACCES) &&
	       clock_now() < blocking.began + LOCK_TIMEOUT && blocking_goes_on(&blocking))
		usleep(LOCK_RETRY_US);
}

int header_log_check(const struct sink *sink, const struct output_format *format, struct error *err)
{
	struct log log = { .reader = -1 };
	off_t size = size_of(sink);
	int result = size > 0 ? read_log(sink, size, format, &log, err) : 0;

	log_free(&log);
	return result;
}

int header_log_check_path(const char *path, const struct output_format *format, struct error *err)
{
	struct sink sink = { .mode = SINK_APPEND };
	struct stat file;

	if (stat(path, &file) < 0 || !S_ISREG(file.st_mode))
		return 0;
	buf_puts(&sink.path, path);
	int result = sink_open(&sink, err) < 0 ? -1 : header_log_check(&sink, format, err);
	sink_close(&sink);
	return result;
}

int header_log_write(struct sink *sink, const struct output_format *format, struct output *output,
		     const struct record *record, struct error *err)
{
	struct log log = { .reader = -1 };

	if (size_of(sink) >= 0)
		lock(sink->fd);
	off_t size = size_of(sink);
	int result = size > 0 ? read_log(sink, size, format, &log, err) : 0;
	if (result == 0) {
		buf_puts(&output->text, log.lacks_newline ? "\n" : "");
		output->header = log.start.data;
		format->write(output, record);
		output->header = NULL;
		result = sink_write(sink, &output->text, true, err);
	}
	log_free(&log);
	return result;
}
