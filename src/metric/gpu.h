/* One GPU in the record. */
#ifndef TIMEM_METRIC_GPU_H
#define TIMEM_METRIC_GPU_H

#include "metric/metric.h"

struct gpu {
	char vendor[16];
	char name[96];
	char pci[32];
};

#endif
