#include "config.h"

#include "programs/sampler/queue.h"

#include "base/clock.h"

#include <pthread.h>
#include <stdlib.h>
#include <sys/timerfd.h>
#include <unistd.h>

/* Beyond this, events stay in the feed, which counts what it then loses. */
#define QUEUE_MOST (64 * MIB)

static const struct feed *source;
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct buf pending;
static int late_timer = -1;

static size_t padded(size_t size)
{
	return (size + 7) & ~(size_t)7;
}

void queue_add(struct buf *queue, const struct sample_event *event, const void *bytes)
{
	size_t size = sizeof(*event) + padded(event->size);

	queue->failed = false;
	if (!buf_reserve(queue, size))
		return;
	memcpy(queue->data + queue->len, event, sizeof(*event));
	if (event->size)
		memcpy(queue->data + queue->len + sizeof(*event), bytes, event->size);
	queue->len += size;
}

/* An event from after now could be ahead of one that another CPU is still writing. */
static void drain(void)
{
	if (pending.len < QUEUE_MOST)
		source->drain(&pending, clock_now());
}

static void *drain_when_late(void *unused)
{
	for (uint64_t expiries; read(late_timer, &expiries, sizeof(expiries)) > 0;) {
		pthread_mutex_lock(&lock);
		drain();
		pthread_mutex_unlock(&lock);
	}
	return unused;
}

void queue_start(const struct feed *feed)
{
	pthread_t thread;

	source = feed;
	late_timer = timerfd_create(CLOCK_MONOTONIC, TFD_CLOEXEC);
	pthread_create(&thread, NULL, drain_when_late, NULL);
}

static void put_off_late_timer(void)
{
	const struct itimerspec times = { .it_value.tv_nsec = 3 * source->drain_interval / 2,
					  .it_interval.tv_nsec = source->drain_interval };

	timerfd_settime(late_timer, 0, &times, NULL);
}

struct entry {
	int64_t time;
	size_t offset;
};

static int by_time(const void *left, const void *right)
{
	const struct entry *a = left, *b = right;

	return a->time != b->time ? (a->time > b->time) - (a->time < b->time)
				  : (a->offset > b->offset) - (a->offset < b->offset);
}

void queue_handle_events(event_handler *handle)
{
	static struct buf batch;
	const struct sample_event *event;
	struct entry *entries = NULL;
	size_t count = 0;

	put_off_late_timer();
	pthread_mutex_lock(&lock);
	drain();
	struct buf emptied = { batch.data, 0, batch.capacity, false };
	batch = pending;
	pending = emptied;
	pthread_mutex_unlock(&lock);

	for (size_t at = 0; at < batch.len; at += sizeof(*event) + padded(event->size)) {
		event = (const void *)(batch.data + at);
		APPEND(entries, count, (struct entry){ event->time, at });
	}
	if (count > 1)
		qsort(entries, count, sizeof(*entries), by_time);
	for (size_t i = 0; i < count; i++) {
		event = (const void *)(batch.data + entries[i].offset);
		handle(event, (const unsigned char *)(event + 1));
	}
	free(entries);
}
