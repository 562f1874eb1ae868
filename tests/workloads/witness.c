/*
 * Reports the world that it was started in, or the signals that reach it.
 *
 *     witness world FILE        writes what a process inherits
 *     witness world FILE GATE   the same, once the file GATE exists
 *     witness signals           prints "ready PID", then "NUMBER VALUE" for each, until SIGRTMAX
 *     witness alone             the same, in a process group of its own
 */
#include "config.h"

#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#define HIGHEST_DESCRIPTOR 255

static void describe_descriptors(FILE *out)
{
	for (int fd = 0; fd <= HIGHEST_DESCRIPTOR; fd++) {
		struct stat file;
		if (fstat(fd, &file) == 0)
			fprintf(out, "fd %d: type %o, flags %o, terminal %d\n", fd,
				file.st_mode & S_IFMT, fcntl(fd, F_GETFL), isatty(fd));
	}
}

static void describe_status(FILE *out)
{
	static const char *const keys[] = { "SigBlk", "SigIgn",        "SigPnd",     "ShdPnd",
					    "Umask",  "Cpus_allowed:", "NoNewPrivs", "Uid",
					    "Gid",    "TracerPid" };
	FILE *status = fopen("/proc/self/status", "re");
	char line[4096];

	while (status && fgets(line, sizeof(line), status))
		for (size_t i = 0; i < sizeof(keys) / sizeof(*keys); i++)
			if (strncmp(line, keys[i], strlen(keys[i])) == 0)
				fputs(line, out);
	if (status)
		fclose(status);
}

static int describe_world(const char *path)
{
	static char text[1 << 20];
	FILE *out = fmemopen(text, sizeof(text), "w");
	char directory[PATH_MAX];
	int reaper = 0, tty;

	if (!out || !getcwd(directory, sizeof(directory)))
		return 1;
	describe_descriptors(out);
	describe_status(out);
	for (int resource = 0; resource < RLIM_NLIMITS; resource++) {
		struct rlimit limit;
		getrlimit(resource, &limit);
		fprintf(out, "limit %d: %llu %llu\n", resource, (unsigned long long)limit.rlim_cur,
			(unsigned long long)limit.rlim_max);
	}
	for (char **variable = environ; *variable; variable++)
		fprintf(out, "%s\n", *variable);
	prctl(PR_GET_CHILD_SUBREAPER, &reaper);
	tty = open("/dev/tty", O_RDONLY | O_CLOEXEC);
	fprintf(out, "group %d, session %d, foreground %d, reaper %d, nice %d, slack %d, in %s\n",
		getpgrp(), getsid(0), tcgetpgrp(tty), reaper, getpriority(PRIO_PROCESS, 0),
		prctl(PR_GET_TIMERSLACK), directory);
	fclose(out);
	out = fopen(path, "we");
	return !out || fputs(text, out) < 0 || fclose(out) != 0;
}

static int report_signals(void)
{
	siginfo_t info;
	sigset_t all;

	sigfillset(&all);
	sigprocmask(SIG_BLOCK, &all, NULL);
	dprintf(STDOUT_FILENO, "ready %d\n", getpid());
	for (;;) {
		int number = sigwaitinfo(&all, &info);
		/* Of pending signals the lowest comes first, so this one is last. */
		if (number == SIGRTMAX)
			return 0;
		if (number > 0)
			dprintf(STDOUT_FILENO, "%d %d\n", number,
				info.si_code == SI_QUEUE ? info.si_value.sival_int : 0);
	}
}

int main(int argc, char **argv)
{
	if (argc >= 3 && strcmp(argv[1], "world") == 0) {
		while (argc > 3 && access(argv[3], F_OK) != 0)
			usleep(5000);
		return describe_world(argv[2]);
	}
	if (argc == 2 && strcmp(argv[1], "alone") == 0)
		setpgid(0, 0);
	return report_signals();
}
