/*
 * One of the kernel's events, counted for a whole job. Events are never grouped: a group too large
 * for the PMU is refused, and one that fits only without the NMI watchdog opens and never runs,
 * while single events always get their turn.
 */
#ifndef TIMEM_SOURCES_COUNTERS_PERF_COUNTER_H
#define TIMEM_SOURCES_COUNTERS_PERF_COUNTER_H

#include "abi/events.h"
#include "job/proc_reader.h"
#include "sources/counters/core_kinds.h"

/* What all the counters of a job share. */
struct counter_scope {
	struct core_kinds kinds;
	/* The threads to count, with their future children; if none, our own future children. */
	struct pid_list threads;
	int descriptor_limit;     /* stay below it, unless it is 0 */
	bool kernel_is_forbidden; /* learnt by trying */
};

/* Starts zeroed, but for `code`. */
struct perf_counter {
	struct event_code code;
	int cause; /* why it is not open: an errno value, or 0 */
	bool user_only;
	bool some_cores_only;   /* of a hybrid CPU */
	bool some_threads_only; /* permission was denied for the others */
	struct counter_fd {
		int fd;
		unsigned kind;
		struct event_code code; /* as it was opened */
	} * fds;
	size_t fd_count;
};

/* What a read of a perf event's descriptor gives. */
struct reading {
	uint64_t value, enabled_ns, running_ns;
};

struct estimate {
	double value; /* unmeasured if the event never had a counter */
	double coverage;
	uint64_t enabled_ns; /* the CPU time of the tasks that were counted */
};

/* Counts in user mode alone if no more is permitted. On failure, sets `cause`. */
bool perf_counter_open(struct perf_counter *counter, struct counter_scope *scope);
/* Includes the counts so far of processes that still run. On failure, sets `cause`. */
bool perf_counter_read(struct perf_counter *counter, struct estimate *estimate);
/* The counter can be opened again afterwards. */
void perf_counter_close(struct perf_counter *counter);

/* Merges one reading for each kind of core. With `scaled`, makes up for time without a counter. */
struct estimate perf_counter_estimate(const struct reading *kinds, size_t count, bool scaled);

#endif
