/*
 * Makes an instrumented copy run itself under timem. It is linked with -z initfirst, so that no
 * other constructor runs twice.
 */
#include "config.h"

#include "abi/instrumented_copy.h"
#include "base/locate.h"

#include <errno.h>
#include <link.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/auxv.h>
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
	size_t count = 0;

	for (const char *word = words; *word; word += strlen(word) + 1)
		count++;
	char **command = calloc(count + argc + 2, sizeof(*command)), **next = command;
	if (command && setenv(COPY_VARIABLE, own_path, true) == 0) {
		for (char *word = words; *word; word += strlen(word) + 1)
			*next++ = word;
		*next++ = argc > 0 && leads_to(argv[0], own_path) ? argv[0] : own_path;
		for (int i = 1; i < argc; i++)
			*next++ = argv[i];
		execv(words, command);
	}
	dprintf(STDERR_FILENO, "%s: runs unmeasured: cannot run %s: %s\n", base_name(own_path),
		words, strerror(errno));
	free(command);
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
	const char *started = getenv(COPY_VARIABLE);
	if (words && !getauxval(AT_SECURE) && find_own_path(own_path) &&
	    !(started && same(started, own_path)))
		start_timem(words, own_path, argc, argv);
	errno = saved_errno;
}
