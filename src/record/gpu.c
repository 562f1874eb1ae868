#include "config.h"

#include "record/gpu.h"

double gpus_fold(const struct gpu *gpus, size_t count, enum gpu_figure figure, enum fold how)
{
	double result = UNMEASURED;

	for (size_t i = 0; i < count; i++)
		result = fold(how, result, gpus[i].figure[figure]);
	return result;
}

void gpus_set_metrics(double *metrics, const struct gpu *gpus, size_t count)
{
	double busy = gpus_fold(gpus, count, FIGURE_MEAN_BUSY, FOLD_SUM);
	size_t with_busy = 0;

	for (size_t i = 0; i < count; i++)
		with_busy += measured(gpus[i].figure[FIGURE_MEAN_BUSY]);
	metrics[METRIC_GPU_BUSY] = with_busy > 0 ? busy / (double)with_busy : UNMEASURED;
	metrics[METRIC_GPU_ENERGY] = gpus_fold(gpus, count, FIGURE_ENERGY, FOLD_SUM);
	metrics[METRIC_GPU_PEAK_MEMORY] = gpus_fold(gpus, count, FIGURE_PEAK_MEMORY, FOLD_MAX);
}
