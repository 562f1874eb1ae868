/* One GPU in the record. */
#ifndef TIMEM_METRIC_GPU_H
#define TIMEM_METRIC_GPU_H

#include "metric/metric.h"

#define GPU_NAME_SIZE 96
#define GPU_PCI_SIZE 32

enum gpu_figure {
#define GPU_FIGURE(id, ...) FIGURE_##id,
#include "metric/gpu.def"
#undef GPU_FIGURE
	FIGURE_COUNT
};

struct gpu_figure_info {
	const char *name;
	enum unit unit;
};

extern const struct gpu_figure_info gpu_figure_info[FIGURE_COUNT];

struct gpu {
	char vendor[16];
	char name[GPU_NAME_SIZE];
	char pci[GPU_PCI_SIZE];
	char host[HOST_SIZE]; /* empty, but in the record of timem-mpi */
	double figure[FIGURE_COUNT];
};

#endif
