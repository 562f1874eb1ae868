/* The kernel's records of a sampling event, and the attributes that ask for them. */
#ifndef TIMEM_SAMPLER_PERF_RECORDS_H
#define TIMEM_SAMPLER_PERF_RECORDS_H

#include "base/buf.h"
#include "base/perf.h"

/* The kernel's headers must be those of Linux 4.1 or later; otherwise `size` is 0. */
struct perf_event_attr perf_records_attributes(int64_t period_ns, uint32_t stack_size);

/* Adds the events from before `until` to a queue. Returns the ring's new tail. */
uint64_t perf_records_read(struct buf *queue, const unsigned char *ring, size_t ring_size,
			   uint64_t tail, uint64_t head, int64_t until);

#endif
