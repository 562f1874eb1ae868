/*
 * Makes an instrumented copy run itself under timem. It is linked with -z initfirst, so that no
 * other constructor runs twice.
 */
#include "config.h"

#include "abi/instrumented_copy.h"
#include "abi/preload_shm.h"
#include "base/locate.h"

#include <errno.h>
#include <link.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/auxv.h>
#include <sys/prctl.h>
#include <unistd.h>

static char *stored_words(void)
{
	const struct link_map *program = _r_debug.r_map;

	for (const ElfW(Dyn) *entry = program->l_ld; entry->d_tag != DT_NULL; entry++)
		if (entry->d_tag == COPY_TAG) /* NOLINTNEXTLINE(performance-no-int-to-ptr) */
			return (char *)(program->l_addr + entry->d_un.d_ptr);
	return NULL;
}

/* The program keeps the name that it was called by, if that leads to it. */
static bool leads_to(const char *name, const char *own_path)
{
	char found[PATH_MAX], resolved[PATH_MAX];

	return locate_program(name, found) && realpath(found, resolved) && same(resolved, own_path);
}

static void start_timem(char *words, char *own_path, int argc, char **argv)
{
	static char setting[PATH_MAX + 32];
	char *value = stpcpy(setting, COPY_VARIABLE "=");
	size_t count = 0;

	snprintf(value, setting + sizeof(setting) - value, "%d:%s", getpid(), own_path);
	for (const char *word = words; *word; word += strlen(word) + 1)
		count++;
	char **command = calloc(count + argc + 2, sizeof(*command)), **next = command;
	if (command && putenv(setting) == 0) {
		for (char *word = words; *word; word += strlen(word) + 1)
			*next++ = word;
		*next++ = argc > 0 && leads_to(argv[0], own_path) ? argv[0] : own_path;
		for (int i = 1; i < argc; i++)
			*next++ = argv[i];
		execv(words, command);
	}
	dprintf(STDERR_FILENO, "%s: runs unmeasured: cannot run %s: %s\n", base_name(own_path),
		words, strerror(errno));
	*value = '-';
	free(command);
}

/* Whoever ran the copy knows only timem's pid, and timem cannot pass a KILL on. */
static void end_with_timem(char *value)
{
	pid_t timem = (pid_t)strtol(value, NULL, 10);

	if (timem <= 0)
		return;
	*value = '-';
	prctl(PR_SET_PDEATHSIG, SIGKILL);
	/* It may be dead already. A parent in another pid namespace shows as 0. */
	if (getppid() != timem && getppid() != 0)
		raise(SIGKILL);
}

static void begin(char *words, char *own_path, int argc, char **argv)
{
	char *value = getenv(COPY_VARIABLE);
	const char *colon = value ? strchr(value, ':') : NULL;

	if (colon && same(colon + 1, own_path))
		end_with_timem(value);
	else if (!value && getenv(SHM_VARIABLE)) /* A program can report to only one timem. */
		dprintf(STDERR_FILENO,
			"%s: makes no report of its own, since it runs under timem's helper\n",
			base_name(own_path));
	else
		start_timem(words, own_path, argc, argv);
}

/* The link leads to the loader if that was run as the program, and the name to a script if the copy
 * is its interpreter. */
static bool find_own_path(char path[PATH_MAX])
{
	/* NOLINTNEXTLINE(performance-no-int-to-ptr) */
	const char *as_executed = (const char *)getauxval(AT_EXECFN);

	return (getauxval(AT_BASE) && realpath("/proc/self/exe", path)) ||
	       realpath(as_executed, path);
}

__attribute__((constructor)) static void run_under_timem(int argc, char **argv, char **environment)
{
	char own_path[PATH_MAX], *words = stored_words();
	int saved_errno = errno;

	/* libc's own constructor has not run yet. */
	environ = environment;
	if (words && !getauxval(AT_SECURE) && find_own_path(own_path))
		begin(words, own_path, argc, argv);
	errno = saved_errno;
}
