/*
 * rocm-smi guards each GPU with a mutex in /dev/shm that all users of the host share. A stopped
 * holder blocks every reader, and with 5.2 a holder that dies, as ours does when the library
 * aborts, makes rsmi_init fail for everyone until the file is removed. From 6.1.2 a flag makes the
 * mutex private. This does the same for older versions: the probe exports its own shm_open, which
 * gives the library anonymous memory. timem only reads, so it has nothing to exclude others from.
 */
#include "config.h"

#include "base/util.h"

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#define MEMFD_CLOSE_ON_EXEC 1U

static int open_private(const char *name, int flags)
{
	/* The library initializes the mutex only if it had to create the file. */
	if (!(flags & O_CREAT)) {
		errno = ENOENT;
		return -1;
	}
	return (int)syscall(SYS_memfd_create, name, MEMFD_CLOSE_ON_EXEC);
}

/* NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name) */
int shm_open(const char *name, int flags, mode_t mode)
{
	if (after_prefix(name, "/rocm_smi_"))
		return open_private(name, flags);

	/* Before glibc 2.34 it is in librt, which RTLD_NEXT misses if it came with a dlopen. */
	void *librt = dlopen("librt.so.1", RTLD_LAZY);
	int (*real)(const char *, int, mode_t) = dlsym(librt ? librt : RTLD_NEXT, "shm_open");
	if (real)
		return real(name, flags, mode);
	errno = ENOSYS;
	return -1;
}
