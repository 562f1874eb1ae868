/* A perf event on each CPU that all of timem's children inherit, and their records in order. */
#ifndef TIMEM_SOURCES_PROCESS_PERF_RINGS_H
#define TIMEM_SOURCES_PROCESS_PERF_RINGS_H

#include "base/error.h"
#include "base/perf.h"

/* Starts zeroed. */
struct perf_rings {
	struct perf_ring {
		int fd;
		struct perf_event_mmap_page *page;
	} * list;
	size_t count;
	int epoll;       /* readable when a ring is half full */
	bool is_damaged; /* records were dropped for that */
};

/* Each record must end in its time. */
int perf_rings_open(struct perf_rings *rings, struct perf_event_attr attr, struct error *err);

/* Copies the start of the oldest record to `to`, if it is from before `until`. Returns its time, or
 * 0. */
int64_t perf_rings_next(struct perf_rings *rings, int64_t until, void *to, size_t size);

void perf_rings_close(struct perf_rings *rings);

#endif
