/* Time in which a job or a process could not run, by its cause. */
#ifndef TIMEM_RECORD_WAITS_H
#define TIMEM_RECORD_WAITS_H

#include "record/metric.h"

enum wait_cause {
#define WAIT(id, ...) WAIT_##id,
#include "record/waits.def"
#undef WAIT
	WAIT_CAUSES
};

extern const struct wait_info {
	const char *name, *words, *remedy;
} wait_info[WAIT_CAUSES];

struct waits {
	double seconds[WAIT_CAUSES];
};

struct waits waits_unmeasured(void);
double waits_total(const struct waits *waits);
enum wait_cause waits_longest(const struct waits *waits);

#endif
