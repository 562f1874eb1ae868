/* One GPU in the record. */
#ifndef TIMEM_RECORD_GPU_H
#define TIMEM_RECORD_GPU_H

#include "record/field.h"
#include "record/history.h"

#define GPU_NAME_SIZE 96
#define GPU_PCI_SIZE 32

enum gpu_figure {
#define GPU_FIGURE(id, ...) FIGURE_##id,
#include "record/gpu.def"
#undef GPU_FIGURE
	FIGURE_COUNT
};

extern const struct field *const gpu_figure_info;

struct gpu {
	char vendor[16];
	char name[GPU_NAME_SIZE];
	char pci[GPU_PCI_SIZE];
	char host[HOST_SIZE]; /* empty, but in the record of timem-mpi */
	double figure[FIGURE_COUNT];
	struct history history; /* of its memory alone */
};

/* A figure of all the GPUs together; unmeasured if none of them has it. */
double gpus_fold(const struct gpu *gpus, size_t count, enum gpu_figure figure, enum fold how);

/* Sets the metrics that sum up these GPUs. */
void gpus_set_metrics(double *metrics, const struct gpu *gpus, size_t count);

#endif
