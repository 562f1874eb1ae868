/* The linker's --wrap sends the calls by which timem reaches the machine to this file. */
#include "config.h"

#include "fuzz.h"

#include "base/file.h"
#include "sources/counters/core_kinds.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#define WRAPPED(name) __typeof__(name) __real_##name, __wrap_##name

WRAPPED(open);
WRAPPED(opendir);
WRAPPED(access);
WRAPPED(stat);
WRAPPED(socketpair);
WRAPPED(syscall);

/* NULL while it is open. libFuzzer has a thread of its own. */
static _Thread_local struct input *source;
static char **real_environment, **variables;
static const char *fixtures;

void sandbox_close(struct input *input)
{
	fixtures = getenv("FIXTURES");
	REQUIRE(fixtures);
	real_environment = environ;
	environ = variables = calloc(input->count + 1, sizeof(*variables));
	REQUIRE(variables);
	source = input;
}

void sandbox_open(void)
{
	environ = real_environment;
	free(variables);
	variables = NULL;
	source = NULL;
}

void sandbox_take_variables(struct input *input)
{
	for (char **next = variables;
	     input->taken < input->count && strchr(input->words[input->taken], '='); next++)
		*next = input->words[input->taken++];
}

int sandbox_file(const void *bytes, size_t size)
{
	int fd = memfd_create("input", MFD_CLOEXEC);

	REQUIRE(fd >= 0 && file_write(fd, bytes, size) == 0 && lseek(fd, 0, SEEK_SET) == 0);
	return fd;
}

static int missing(void)
{
	errno = ENOENT;
	return -1;
}

static int next_file(void)
{
	const char *text = take(source);

	return *text ? sandbox_file(text, strlen(text)) : missing();
}

int __wrap_open(const char *path, int flags, ...)
{
	if (!source) {
		va_list args;
		va_start(args, flags);
		int mode = flags & O_CREAT ? va_arg(args, int) : 0;
		va_end(args);
		return __real_open(path, flags, mode);
	}
	REQUIRE((flags & O_ACCMODE) == O_RDONLY && !(flags & O_CREAT));
	return next_file();
}

DIR *__wrap_opendir(const char *path)
{
	const char *below = after_prefix(path, PMU_DIRECTORY);
	char copy[PATH_MAX];

	if (!source)
		return __real_opendir(path);
	if (!below || strstr(below, "..")) {
		missing();
		return NULL;
	}
	snprintf(copy, sizeof(copy), "%s/pmus/hybrid%s", fixtures, below);
	return __real_opendir(copy);
}

int __wrap_access(const char *path, int mode)
{
	return source ? missing() : __real_access(path, mode);
}

int __wrap_stat(const char *path, struct stat *file)
{
	return source ? missing() : __real_stat(path, file);
}

int __wrap_socketpair(int domain, int type, int protocol, int ends[2])
{
	return source ? missing() : __real_socketpair(domain, type, protocol, ends);
}

/* Like libc's own, it takes six arguments whether or not they were given. */
__attribute__((no_sanitize("address"))) long __wrap_syscall(long number, ...)
{
	long values[6];
	va_list args;

	if (source)
		return number == SYS_perf_event_open ? next_file() : missing();
	va_start(args, number);
	for (size_t i = 0; i < COUNT_OF(values); i++)
		values[i] = va_arg(args, long);
	va_end(args);
	return __real_syscall(number, values[0], values[1], values[2], values[3], values[4],
			      values[5]);
}
