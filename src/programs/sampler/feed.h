/* Where the job's events come from: the kernel's perf events, or the preloaded timers. */
#ifndef TIMEM_SAMPLER_FEED_H
#define TIMEM_SAMPLER_FEED_H

#include "abi/sample_event.h"
#include "abi/sampler.h"
#include "base/buf.h"
#include "base/error.h"

struct feed {
	/* Moves the events from before `until` to the queue, in any order. */
	void (*drain)(struct buf *queue, int64_t until);
	/* Waits for the deadline or timem's hangup; if `is_prompt`, for the next sample too. */
	void (*wait)(int64_t deadline, bool is_prompt);
	int64_t drain_interval; /* that is sure to lose nothing */
	bool tells_maps;        /* otherwise they must be read from /proc */
	uint32_t cpus;          /* on which a thread has a clock of its own */
};

int perf_feed_open(struct feed *feed, const struct sampler_request *request, struct error *err);
/* `address` gets the value of TIMER_VARIABLE. */
int timer_feed_open(struct feed *feed, const struct sampler_request *request, struct buf *address,
		    struct error *err);

#endif
