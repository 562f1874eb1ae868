#include "config.h"

#include "base/locate.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/auxv.h>
#include <sys/stat.h>
#include <unistd.h>

static bool own_directory(char directory[PATH_MAX])
{
	/* NOLINTNEXTLINE(performance-no-int-to-ptr) */
	const char *as_executed = (const char *)getauxval(AT_EXECFN);

	if (!realpath("/proc/self/exe", directory) &&
	    !(as_executed && realpath(as_executed, directory)))
		return false;
	directory[base_name(directory) - directory] = '\0';
	return true;
}

static void locate(const char *const *places, const char *configured, const char *name, char *path,
		   size_t size)
{
	char directory[PATH_MAX];

	for (bool known = own_directory(directory); known && *places; places++) {
		snprintf(path, size, "%s%s%s", directory, *places, name);
		if (access(path, F_OK) == 0)
			return;
	}
	snprintf(path, size, "%s/%s", configured, name);
}

void locate_libexec(const char *name, char *path, size_t size)
{
	static const char *const places[] = { "", BIN_TO_PKGLIBEXECDIR "/", NULL };
	locate(places, PKGLIBEXECDIR, name, path, size);
}

void locate_library(const char *name, char *path, size_t size)
{
	static const char *const places[] = { "preload/", BIN_TO_PKGLIBDIR "/",
					      "../lib/" PACKAGE "/", NULL };
	locate(places, PKGLIBDIR, name, path, size);
}

bool locate_program(const char *command, char path[PATH_MAX])
{
	const char *search = strchr(command, '/') ? "" : getenv("PATH");
	struct stat file;

	for (const char *next = search ? search : "/bin:/usr/bin";; next++) {
		int len = (int)strcspn(next, ":");
		snprintf(path, PATH_MAX, "%.*s%s%s", len, next, len ? "/" : "", command);
		if (stat(path, &file) == 0 && S_ISREG(file.st_mode) && access(path, X_OK) == 0)
			return true;
		next += len;
		if (*next == '\0')
			return false;
	}
}
