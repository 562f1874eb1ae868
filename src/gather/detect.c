#include "config.h"

#include "gather/detect.h"

#include "base/file.h"
#include "base/locate.h"
#include "job/proc_reader.h"

#include <elf.h>
#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>
#include <unistd.h>

/* The name of every MPI's library starts with this: libmpi.so, libmpich.so, libmpi_cray.so. */
#define LIBRARY "libmpi"
/* The names of needed libraries are near the start of a program. */
#define START_OF_PROGRAM (256 * KIB)

bool detect_launcher_of_mpi(void)
{
	return getenv("PMIX_RANK") || getenv("PMI_RANK") || getenv("PMI_ID") ||
	       getenv("SLURM_STEP_ID");
}

bool detect_mpi_in_program(const char *command)
{
	static const char needle[] = "\0" LIBRARY;
	char path[PATH_MAX], *start = malloc(START_OF_PROGRAM);
	int fd = locate_program(command, path) ? open(path, O_RDONLY | O_CLOEXEC) : -1;
	ssize_t len = fd >= 0 && start ? read(fd, start, START_OF_PROGRAM) : 0;
	bool found = len > SELFMAG && memcmp(start, ELFMAG, SELFMAG) == 0 &&
		     memmem(start, len, needle, sizeof(needle) - 1);

	if (fd >= 0)
		close(fd);
	free(start);
	return found;
}

static bool check_maps(void *context, pid_t pid, const struct proc_stat *stat UNUSED)
{
	struct buf maps = { 0 };
	bool *found = context;

	*found = *found || (file_read(&maps, "/proc/%d/maps", pid) == 0 &&
			    strstr(buf_text(&maps), "/" LIBRARY));
	buf_free(&maps);
	return !*found;
}

bool detect_mpi_in_descendants(void)
{
	bool found = false;

	proc_walk_descendants(getpid(), check_maps, &found);
	return found;
}
