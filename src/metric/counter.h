/* One counted event in the record. */
#ifndef TIMEM_METRIC_COUNTER_H
#define TIMEM_METRIC_COUNTER_H

#include "metric/metric.h"

#define COUNTER_NAME_SIZE 256

struct counter {
	char name[COUNTER_NAME_SIZE]; /* as typed */
	double value;                 /* if unmeasured, the reason is the note of this name */
	double coverage;              /* the share of the time for which it really counted */
	bool user_only;
};

#endif
