#include "config.h"

#include "sources/counters/privilege.h"

#include "base/locate.h"

#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <sys/xattr.h>
#include <unistd.h>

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

	if (!locate_program(command, path) || stat(path, &file) < 0)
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
