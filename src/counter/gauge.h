/*
 * One of the kernel's events, counted for a whole job. Events are never grouped: a group too large
 * for the PMU is refused, and one that fits only without the NMI watchdog opens and never runs,
 * while single events always get their turn.
 */
#ifndef TIMEM_COUNTER_GAUGE_H
#define TIMEM_COUNTER_GAUGE_H

#include "counter/cores.h"
#include "tree/family.h"
#include "wire/events.h"

/* What all the gauges of a job share. */
struct gauge_scope {
	struct core_kinds kinds;
	/* These and their future children; if none, what our own future children execute. */
	struct pid_list threads;
	int descriptor_limit;     /* stay below it, unless it is 0 */
	bool kernel_is_forbidden; /* learnt by trying */
};

/* Starts zeroed, but for `code`. */
struct gauge {
	struct event_code code;
	int cause; /* why it is not open: an errno value, or 0 */
	bool user_only;
	bool some_cores_only;   /* of a hybrid CPU */
	bool some_threads_only; /* the others are not ours to watch */
	struct tap {
		int fd;
		unsigned kind;
		struct event_code code; /* as it was opened */
	} * taps;
	size_t tap_count;
};

/* As the kernel gives it. */
struct reading {
	uint64_t value, enabled_ns, running_ns;
};

struct estimate {
	double value; /* unmeasured if the event never had a counter */
	double coverage;
	uint64_t enabled_ns; /* the CPU time of what was followed */
};

/* Counts in user mode alone if no more is permitted. On failure, sets `cause`. */
bool gauge_open(struct gauge *gauge, struct gauge_scope *scope);
/* Includes the counts so far of processes that still run. On failure, sets `cause`. */
bool gauge_read(struct gauge *gauge, struct estimate *estimate);
/* It can be opened again. */
void gauge_close(struct gauge *gauge);

/* Merges one reading for each kind of core. With `scaled`, makes up for time without a counter. */
struct estimate gauge_estimate(const struct reading *kinds, size_t count, bool scaled);

#endif
