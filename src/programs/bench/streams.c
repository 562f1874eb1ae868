#include "config.h"

#include "programs/bench/streams.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/wait.h>
#include <unistd.h>

/* It ends when the pipe has no writer left, so it must hold nothing open that others wait on. */
static void drain(int fd)
{
	static char bytes[64 * KIB];

	for (int other = STDIN_FILENO; other <= STDERR_FILENO; other++)
		close(other);
	while (read(fd, bytes, sizeof(bytes)) > 0)
		;
	_exit(0);
}

/* The reader is orphaned before timem-bench takes orphans in, so no run has to exclude it. */
static int open_pipe(struct streams *streams, struct error *err)
{
	int ends[2], status = -1;

	if (pipe2(ends, O_CLOEXEC) < 0)
		return error_set(err, errno, "--output: cannot make a pipe");
	streams->pipe = ends[1];
	pid_t child = fork();
	if (child == 0) {
		close(ends[1]);
		if ((child = fork()) == 0)
			drain(ends[0]);
		_exit(child < 0);
	}
	close(ends[0]);
	if (child < 0 || waitpid(child, &status, 0) < 0 || status != 0)
		return error_set(err, 0, "--output: cannot start a reader for the pipe");
	return 0;
}

int streams_open(struct streams *streams, const struct bench_options *options, struct error *err)
{
	const char *input = options->input, *output = options->output ? options->output : "null";
	int null = open("/dev/null", O_RDWR | O_CLOEXEC),
	    shown = same(output, "inherit") ? -1 : null;

	*streams = (struct streams){ { null, shown, shown },
				     { null, shown, shown },
				     .input_file = input && !same(input, "null") ? input : NULL,
				     .output_file = strchr(output, '/') ? output : NULL,
				     .null = null,
				     .pipe = -1 };
	if (null < 0)
		return error_set(err, errno, "/dev/null");
	if (!same(output, "pipe"))
		return 0;
	int result = open_pipe(streams, err);
	streams->of_commands[STDOUT_FILENO] = streams->pipe;
	return result;
}

static void close_file(struct streams *streams, int stream, const char *path)
{
	if (path && streams->of_commands[stream] != streams->null)
		close(streams->of_commands[stream]);
}

static int reopen(struct streams *streams, int stream, const char *path, int flags,
		  struct error *err)
{
	if (!path)
		return 0;
	close_file(streams, stream, path);
	/* Signals are blocked, so nothing could end the wait for the other end of a FIFO. */
	int fd = open(path, flags | O_CLOEXEC | O_NOCTTY | O_NONBLOCK, 0666);
	streams->of_commands[stream] = fd < 0 ? streams->null : fd;
	if (fd < 0 || fcntl(fd, F_SETFL, 0) < 0)
		return error_set(err, errno, "%s", path);
	if (stream == STDIN_FILENO && lseek(fd, 0, SEEK_CUR) < 0)
		return error_set(err, 0, "--input: each run must read all of %s, so give a file",
				 path);
	return 0;
}

int streams_begin_run(struct streams *streams, struct error *err)
{
	if (reopen(streams, STDIN_FILENO, streams->input_file, O_RDONLY, err) < 0)
		return -1;
	return reopen(streams, STDOUT_FILENO, streams->output_file, O_WRONLY | O_CREAT | O_TRUNC,
		      err);
}

void streams_close(struct streams *streams)
{
	close_file(streams, STDIN_FILENO, streams->input_file);
	close_file(streams, STDOUT_FILENO, streams->output_file);
	if (streams->pipe >= 0)
		close(streams->pipe);
	if (streams->null >= 0)
		close(streams->null);
}
