#include "config.h"

#include "sources/process/perf_rings.h"

#include "base/buf.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/epoll.h>
#include <sys/mman.h>

#define RING_SIZE (64 * KIB)

static size_t mapped_size(void)
{
	return getpagesize() + RING_SIZE;
}

static bool add_ring(struct perf_rings *rings, int fd)
{
	void *page = mmap(NULL, mapped_size(), PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);

	if (page != MAP_FAILED && APPEND(rings->list, rings->count, (struct perf_ring){ fd, page }))
		return epoll_ctl(rings->epoll, EPOLL_CTL_ADD, fd,
				 &(struct epoll_event){ .events = EPOLLIN }) == 0;
	int cause = errno;
	if (page != MAP_FAILED)
		munmap(page, mapped_size());
	close(fd);
	errno = cause;
	return false;
}

int perf_rings_open(struct perf_rings *rings, struct perf_event_attr attr, struct error *err)
{
	int cpus = (int)sysconf(_SC_NPROCESSORS_CONF), result = 0;

	attr.watermark = 1;
	attr.wakeup_watermark = RING_SIZE / 2;
	rings->epoll = epoll_create1(EPOLL_CLOEXEC);
	for (int cpu = 0; cpu < cpus && result == 0; cpu++) {
		int fd = perf_open(&attr, 0, cpu);
		/* ENODEV: that CPU is offline. */
		if (fd < 0 && errno != ENODEV)
			result = error_set(err, errno, "perf events cannot be opened");
		else if (fd >= 0 && !add_ring(rings, fd))
			result = error_set(err, errno, "perf events got no buffer");
	}
	if (result == 0 && rings->count == 0)
		result = error_set(err, ENODEV, "perf events cannot be opened");
	if (result < 0)
		perf_rings_close(rings);
	return result;
}

static void copy_out(const struct perf_ring *ring, size_t offset, void *to, size_t size)
{
	const char *data = (const char *)ring->page + getpagesize();
	size_t start = (ring->page->data_tail + offset) % RING_SIZE,
	       first = MIN(size, RING_SIZE - start);

	memcpy(to, data + start, first);
	memcpy((char *)to + first, data, size - first);
}

int64_t perf_rings_next(struct perf_rings *rings, int64_t until, void *to, size_t size)
{
	struct perf_ring *oldest = NULL;
	struct perf_event_header header;
	size_t length = 0;
	int64_t time;

	for (struct perf_ring *ring = rings->list; ring < rings->list + rings->count; ring++) {
		uint64_t head = __atomic_load_n(&ring->page->data_head, __ATOMIC_ACQUIRE);
		if (head == ring->page->data_tail)
			continue;
		copy_out(ring, 0, &header, sizeof(header));
		/* An ending task writes to every CPU's ring, though a ring is made for one writer.
		 */
		if (header.size < sizeof(header) + sizeof(time) ||
		    header.size > head - ring->page->data_tail) {
			__atomic_store_n(&ring->page->data_tail, head, __ATOMIC_RELEASE);
			rings->is_damaged = true;
			continue;
		}
		copy_out(ring, header.size - sizeof(time), &time, sizeof(time));
		if (time < until) {
			oldest = ring;
			until = time;
			length = header.size;
		}
	}
	if (!oldest)
		return 0;
	memset(to, 0, size);
	copy_out(oldest, 0, to, MIN(size, length));
	__atomic_store_n(&oldest->page->data_tail, oldest->page->data_tail + length,
			 __ATOMIC_RELEASE);
	return MAX(until, 1);
}

void perf_rings_close(struct perf_rings *rings)
{
	for (size_t i = 0; i < rings->count; i++) {
		munmap(rings->list[i].page, mapped_size());
		close(rings->list[i].fd);
	}
	if (rings->epoll > 0)
		close(rings->epoll);
	free(rings->list);
	*rings = (struct perf_rings){ 0 };
}
