/* A task clock that the job's threads inherit. The kernel maps such an event only CPU by CPU. */
#include "config.h"

#include "abi/probe.h"
#include "base/clock.h"
#include "base/cpuset.h"
#include "programs/sampler/channel.h"
#include "programs/sampler/feed.h"
#include "programs/sampler/perf_records.h"
#include "programs/sampler/process.h"

#include <errno.h>
#include <poll.h>
#include <sched.h>
#include <stdlib.h>
#include <sys/epoll.h>
#include <sys/ioctl.h>
#include <sys/mman.h>

/* Larger rings need fewer wakes. Every user may lock USUAL_RING for each CPU, over all processes.
 */
#define LARGEST_RING MIB
#define USUAL_RING (512 * KIB)
#define SMALLEST_RING (128 * KIB)

static struct ring {
	int cpu, fd;
	struct perf_event_mmap_page *page;
} * rings;
static size_t ring_count, ring_size;
static int epoll;

static void drain(struct buf *queue, int64_t until)
{
	for (struct ring *ring = rings; ring < rings + ring_count; ring++) {
		uint64_t head = __atomic_load_n(&ring->page->data_head, __ATOMIC_ACQUIRE),
			 tail = ring->page->data_tail;
		if (head == tail)
			continue;
		tail = perf_records_read(queue, (unsigned char *)ring->page + getpagesize(),
					 ring_size, tail, head, until);
		__atomic_store_n(&ring->page->data_tail, tail, __ATOMIC_RELEASE);
	}
}

static void wait_for_samples(int64_t deadline, bool is_prompt)
{
	struct timespec left = time_until(deadline);
	struct epoll_event woken[64];

	if (is_prompt)
		epoll_wait(epoll, woken, COUNT_OF(woken),
			   (int)((left.tv_nsec + MILLISECOND - 1) / MILLISECOND));
	else
		ppoll(&(struct pollfd){ PROBE_CHANNEL, POLLRDHUP, 0 }, 1, &left, NULL);
}

/*
 * A job can widen its affinity up to its cpuset. A rank gets only its own CPUs, since a ring on
 * each CPU for each rank would not fit into what a user may lock.
 */
static void find_cpus(struct cpuset *cpus, bool is_rank)
{
	struct cpuset own;

	memset(cpus, 0xff, sizeof(*cpus));
	if (!cpuset_of(0, &own))
		return;
	if (!is_rank)
		sched_setaffinity(0, sizeof(*cpus), (cpu_set_t *)cpus);
	cpuset_of(0, cpus);
	sched_setaffinity(0, sizeof(own), (cpu_set_t *)&own);
}

/* With the privilege for it, system time gets stacks too. */
static int open_event(struct perf_event_attr *attr, pid_t thread, int cpu)
{
	int fd = perf_open(attr, thread, cpu);

	if (fd >= 0 || attr->exclude_kernel || errno != EACCES)
		return fd;
	attr->exclude_kernel = 1;
	return perf_open(attr, thread, cpu);
}

static void close_rings(void)
{
	for (; ring_count > 0; ring_count--) {
		munmap(rings[ring_count - 1].page, getpagesize() + ring_size);
		close(rings[ring_count - 1].fd);
	}
}

static int explain_refusal(struct error *err)
{
	int cause = errno, level = perf_paranoid_level();

	if (cause == EACCES && level > 2)
		return error_set_reason(err, REASON_PARANOID_USER, 0, "perf_event_paranoid is %d",
					level);
	if (cause == EACCES || cause == EPERM || cause == ENOSYS)
		return error_set_reason(err,
					cause == EACCES ? REASON_PERF_DENIED : REASON_PERF_BLOCKED,
					0, "perf events are forbidden");
	return error_set_reason(err, REASON_NOT_SUPPORTED, cause,
				"perf events cannot sample stacks");
}

/* The error's cause is ENOMEM if smaller rings might do. */
static int open_rings(struct perf_event_attr *attr, pid_t thread, const struct cpuset *cpus,
		      struct error *err)
{
	for (int cpu = 0; cpu < CPUSET_SIZE; cpu++) {
		if (!cpuset_has(cpus, cpu))
			continue;
		int fd = open_event(attr, thread, cpu);
		if (fd < 0)
			return explain_refusal(err);
		void *page = mmap(NULL, getpagesize() + ring_size, PROT_READ | PROT_WRITE,
				  MAP_SHARED, fd, 0);
		if (page == MAP_FAILED ||
		    !APPEND(rings, ring_count, (struct ring){ cpu, fd, page })) {
			close(fd);
			error_set_reason(
				err, REASON_OVER_LIMIT, 0,
				"perf events got no buffers within the limit on locked memory");
			err->cause = ENOMEM;
			return -1;
		}
		/* By edges, since an event whose threads have ended is always ready. */
		epoll_ctl(epoll, EPOLL_CTL_ADD, fd,
			  &(struct epoll_event){ .events = EPOLLIN | EPOLLET });
	}
	return 0;
}

/* Threads that exist already inherit nothing. Each gets events that write to the same rings. */
static int attach_to_tree(struct perf_event_attr *attr, pid_t root, struct error *err)
{
	size_t attached = 0, refused = 0;

	attr->disabled = 0;
	processes_add_tree(root);
	for (struct thread *thread = all_threads; thread; thread = thread->next) {
		for (size_t i = 0; i < ring_count; i++) {
			int fd = open_event(attr, thread->tid, rings[i].cpu);
			if (fd < 0 || ioctl(fd, PERF_EVENT_IOC_SET_OUTPUT, rings[i].fd) < 0) {
				refused += errno != ESRCH;
				break;
			}
			attached++;
		}
	}
	if (refused > 0 && attached == 0)
		return error_set_reason(err, REASON_PERF_DENIED, 0,
					"the process is privileged, or another user's");
	if (refused > 0)
		channel_warn(REASON_PERF_DENIED, "%zu of the threads could not be sampled",
			     refused);
	return 0;
}

int perf_feed_open(struct feed *feed, const struct sampler_request *request, struct error *err)
{
	/* Any thread of a running job may end just now, so idle events of our own get the rings. */
	pid_t owner = request->attach ? getpid() : getppid();
	struct perf_event_attr attr;
	struct cpuset cpus;

	find_cpus(&cpus, request->is_rank);
	epoll = epoll_create1(EPOLL_CLOEXEC);
	epoll_ctl(epoll, EPOLL_CTL_ADD, PROBE_CHANNEL,
		  &(struct epoll_event){ .events = EPOLLRDHUP });
	for (ring_size = request->is_rank ? USUAL_RING : LARGEST_RING;; ring_size /= 2) {
		attr = perf_records_attributes(request->period_ns,
					       MIN(SAMPLE_STACK_SIZE, ring_size / 8));
		if (attr.size == 0)
			return error_set_reason(
				err, REASON_NOT_SUPPORTED, 0,
				"timem was built with the headers of a kernel before 4.1");
		attr.disabled = 1;
		attr.enable_on_exec = !request->attach;
		if (open_rings(&attr, owner, &cpus, err) == 0)
			break;
		close_rings();
		if (err->cause != ENOMEM || ring_size == SMALLEST_RING)
			return -1;
	}
	if (ring_size < USUAL_RING)
		channel_note(REASON_REMARK,
			     "the limit on locked memory left only %d KiB for each CPU's samples",
			     (int)(ring_size / KIB));
	if (request->attach && attach_to_tree(&attr, request->attach, err) < 0)
		return -1;
	*feed = (struct feed){
		.drain = drain,
		.wait = wait_for_samples,
		.drain_interval =
			request->period_ns * (int64_t)(ring_size / attr.sample_stack_user) * 3 / 8,
		.tells_maps = true,
		.cpus = ring_count,
	};
	return 0;
}
