/* Raw system calls throughout: libc's read and close are points of cancellation. */
#include "config.h"

#include "preload/taps.h"

#include "base/perf.h"
#include "wire/event_attr.h"

#include <fcntl.h>
#include <sys/ioctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

/* A higher descriptor would make the kernel's table, which every fork copies, larger. */
#define HIGHEST_FIRST_DESCRIPTOR 512

/*
 * Out of the way of programs that expect the lowest descriptors to be free, and within a quarter of
 * the limit, so that a host with many threads does not run out of them.
 */
static int move_aside(int fd)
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

/* If the host has closed the descriptor and reused its number, a read would take its data. */
static bool is_ours(const struct taps *taps, unsigned index)
{
	uint64_t id = 0;

	return syscall(SYS_ioctl, taps->fds[index], PERF_EVENT_IOC_ID, &id) == 0 &&
	       id == taps->ids[index];
}

static bool open_one(struct taps *taps)
{
	struct perf_event_attr attr = event_attr(&board->taps[taps->count]);
	int fd = perf_open(&attr, 0, PERF_ANY);

	if (fd < 0 || (fd = move_aside(fd)) < 0)
		return false;
	if (syscall(SYS_ioctl, fd, PERF_EVENT_IOC_ID, &taps->ids[taps->count]) < 0) {
		syscall(SYS_close, fd);
		return false;
	}
	taps->fds[taps->count++] = fd;
	return true;
}

void taps_open(struct taps *taps)
{
	while (taps->count < board_at_most(board->tap_count, BOARD_TAPS)) {
		if (!open_one(taps)) {
			taps_close(taps);
			board_mishap(MISHAP_NO_COUNTERS);
			return;
		}
	}
}

void taps_read(const struct taps *taps, struct board_reading *reading)
{
	const long size = sizeof(*reading->counts);
	unsigned count = taps->count, done = 0;

	while (done < count && is_ours(taps, done) &&
	       syscall(SYS_read, taps->fds[done], &reading->counts[done], size) == size)
		done++;
	reading->has_counts = count > 0 && done == count;
}

void taps_close(struct taps *taps)
{
	while (taps->count > 0)
		if (is_ours(taps, --taps->count))
			syscall(SYS_close, taps->fds[taps->count]);
}
