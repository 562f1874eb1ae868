/* Raw system calls throughout: libc's read and close are cancellation points. */
#include "config.h"

#include "libpreload/core/thread_counters.h"

#include "abi/event_attr.h"
#include "base/perf.h"

#include <fcntl.h>
#include <sys/ioctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

/* A higher descriptor would make the kernel's table, which every fork copies, larger. */
#define HIGHEST_FIRST_DESCRIPTOR 512

/*
 * Some programs expect the lowest descriptors to be free. The counters also take at most a quarter
 * of RLIMIT_NOFILE, so that a program with many threads does not run out.
 */
static int move_to_high_descriptor(int fd)
{
	struct rlimit limit = { 0, 0 };

	getrlimit(RLIMIT_NOFILE, &limit);
	rlim_t first = MIN(limit.rlim_cur / 2, HIGHEST_FIRST_DESCRIPTOR);
	int moved = fcntl(fd, F_DUPFD_CLOEXEC, (int)first);
	syscall(SYS_close, fd);
	if (moved >= 0 && (rlim_t)moved >= first + limit.rlim_cur / 4) {
		syscall(SYS_close, moved);
		return -1;
	}
	return moved;
}

/* If the program has closed the descriptor and reused its number, a read would take its data. */
static bool is_ours(const struct thread_counters *counters, unsigned index)
{
	uint64_t id = 0;

	return syscall(SYS_ioctl, counters->fds[index], PERF_EVENT_IOC_ID, &id) == 0 &&
	       id == counters->ids[index];
}

static bool open_one(struct thread_counters *counters)
{
	struct perf_event_attr attr = event_attr(&shm->counters[counters->count]);
	int fd = perf_open(&attr, 0, PERF_ANY);

	if (fd < 0 || (fd = move_to_high_descriptor(fd)) < 0)
		return false;
	if (syscall(SYS_ioctl, fd, PERF_EVENT_IOC_ID, &counters->ids[counters->count]) < 0) {
		syscall(SYS_close, fd);
		return false;
	}
	counters->fds[counters->count++] = fd;
	return true;
}

void thread_counters_open(struct thread_counters *counters)
{
	while (counters->count < shm_at_most(shm->counter_count, SHM_COUNTERS)) {
		if (!open_one(counters)) {
			thread_counters_close(counters);
			shm_count_error(SHM_ERROR_NO_COUNTERS);
			return;
		}
	}
}

void thread_counters_read(const struct thread_counters *counters, struct shm_reading *reading)
{
	const long size = sizeof(*reading->counts);
	unsigned count = counters->count, done = 0;

	while (done < count && is_ours(counters, done) &&
	       syscall(SYS_read, counters->fds[done], &reading->counts[done], size) == size)
		done++;
	reading->has_counts = count > 0 && done == count;
}

void thread_counters_close(struct thread_counters *counters)
{
	while (counters->count > 0)
		if (is_ours(counters, --counters->count))
			syscall(SYS_close, counters->fds[counters->count]);
}
