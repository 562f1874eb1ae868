/* The samples that libpreload/modules/timer.c takes inside the job's threads. */
#include "config.h"

#include "base/clock.h"
#include "base/segment.h"
#include "programs/sampler/queue.h"

#include <errno.h>
#include <limits.h>
#include <linux/futex.h>
#include <signal.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

static struct timer_shm *shm;
static _Atomic uint32_t posts_drained;

static void drain(struct buf *queue, int64_t until)
{
	uint32_t posts = shm->posts;
	uint64_t lost = atomic_exchange(&shm->lost_samples, 0);

	if (lost > 0)
		queue_add(queue, &(struct sample_event){ .kind = EVENT_LOST, .lost = lost }, NULL);
	if (posts == posts_drained && lost == 0)
		return;
	for (size_t i = 0; i < TIMER_SLOTS; i++) {
		int32_t state = atomic_load_explicit(&shm->states[i], memory_order_acquire);
		if (state > 0 && kill(state, 0) < 0 && errno == ESRCH)
			atomic_compare_exchange_strong(&shm->states[i], &state, SLOT_FREE);
		if (state != SLOT_FULL)
			continue;
		struct sample_event event = shm->slots[i].event;
		/* A time namespace can shift the job's clock. */
		event.time = MIN(event.time, until);
		event.size = MIN(event.size, SAMPLE_STACK_SIZE);
		if (event.kind <= EVENT_UNLOAD)
			queue_add(queue, &event, shm->slots[i].stack);
		atomic_store_explicit(&shm->states[i], SLOT_FREE, memory_order_release);
	}
	posts_drained = posts;
}

/* timem's hangup is noticed only at the deadline. */
static void wait_for_samples(int64_t deadline, bool is_prompt)
{
	struct timespec left = time_until(deadline);

	shm->handled = posts_drained;
	syscall(SYS_futex, &shm->handled, FUTEX_WAKE, INT_MAX);
	shm->wanted_wakes = is_prompt ? WAKE_FOR_ALL : WAKE_IF_URGENT;
	syscall(SYS_futex, &shm->posts, FUTEX_WAIT, (uint32_t)posts_drained, &left);
	shm->wanted_wakes = WAKE_FOR_NONE;
}

int timer_feed_open(struct feed *feed, const struct sampler_request *request, struct buf *address,
		    struct error *err)
{
	struct stat namespace = { 0 };
	int id;

	if (!(shm = segment_create(sizeof(*shm), &id)))
		return error_set(err, errno, "cannot make shared memory for the timers");
	stat("/proc/self/ns/pid", &namespace);
	shm->token = segment_new_token();
	shm->pid_namespace = namespace.st_ino;
	shm->period_ns = request->period_ns;
	buf_printf(address, SEGMENT_ADDRESS_FORMAT, id, shm->token);
	*feed = (struct feed){
		.drain = drain,
		.wait = wait_for_samples,
		.drain_interval = 40 * MILLISECOND,
		.cpus = 1,
	};
	return 0;
}
