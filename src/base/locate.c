#include "config.h"

#include "base/locate.h"

#include "base/util.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/auxv.h>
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

void locate_libexec(const char *name, char *path, size_t size)
{
	static const char *const places[] = { "", "../libexec/" PACKAGE "/" };
	char directory[PATH_MAX];

	if (own_directory(directory)) {
		for (size_t i = 0; i < COUNT_OF(places); i++) {
			snprintf(path, size, "%s%s%s", directory, places[i], name);
			if (access(path, X_OK) == 0)
				return;
		}
	}
	snprintf(path, size, "%s/%s", PKGLIBEXECDIR, name);
}
