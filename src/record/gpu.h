/* One GPU in the record. */
#ifndef TIMEM_RECORD_GPU_H
#define TIMEM_RECORD_GPU_H

#include "record/metric.h"

#define GPU_NAME_SIZE 96
#define GPU_PCI_SIZE 32

enum gpu_figure {
#define GPU_FIGURE(id, ...) FIGURE_##id,
#include "record/gpu.def"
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
