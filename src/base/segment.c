#include "config.h"

#include "base/segment.h"

#include "base/clock.h"

#include <errno.h>
#include <unistd.h>

void *segment_create(size_t size, int *id)
{
	*id = shmget(IPC_PRIVATE, size, SHM_NORESERVE | 0600);
	if (*id < 0)
		return NULL;
	void *memory = shmat(*id, NULL, 0);
	int cause = errno;
	/* Linux lets others attach to a removed segment, so not even a KILL leaves it behind. */
	shmctl(*id, IPC_RMID, NULL);
	errno = cause;
	return (intptr_t)memory == -1 ? NULL : memory;
}

uint64_t segment_new_token(void)
{
	return (uint64_t)clock_read(CLOCK_REALTIME) ^ (uint64_t)getpid() << 40;
}
