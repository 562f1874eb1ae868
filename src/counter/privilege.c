#include "config.h"

#include "counter/privilege.h"

#include "base/util.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <sys/xattr.h>
#include <unistd.h>

static bool is_executable(const char *path, struct stat *file)
{
	return stat(path, file) == 0 && S_ISREG(file->st_mode) && access(path, X_OK) == 0;
}

static bool find_program(const char *command, char path[PATH_MAX], struct stat *file)
{
	const char *search = strchr(command, '/') ? "" : getenv("PATH");

	for (const char *next = search ? search : "/bin:/usr/bin";; next++) {
		int len = (int)strcspn(next, ":");
		snprintf(path, PATH_MAX, "%.*s%s%s", len, next, len ? "/" : "", command);
		if (is_executable(path, file))
			return true;
		next += len;
		if (*next == '\0')
			return false;
	}
}

static bool may_grant_privileges(const char *path)
{
	struct statvfs mount;

	return prctl(PR_GET_NO_NEW_PRIVS, 0, 0, 0, 0) != 1 &&
	       !(statvfs(path, &mount) == 0 && mount.f_flag & ST_NOSUID);
}

const char *privilege_of(const char *command)
{
	char path[PATH_MAX];
	struct stat file;
	const char *privilege = NULL;

	if (!find_program(command, path, &file))
		return NULL;
	if (access(path, R_OK) < 0)
		return "is executable but not readable";
	if (file.st_mode & S_ISUID && file.st_uid != getuid())
		privilege = "is set-user-ID";
	else if (file.st_mode & S_ISGID && file.st_gid != getgid())
		privilege = "is set-group-ID";
	else if (getuid() != 0 && getxattr(path, "security.capability", NULL, 0) > 0)
		privilege = "has file capabilities";
	return privilege && may_grant_privileges(path) ? privilege : NULL;
}
