#include "config.h"

#include "record/gpu.h"

const struct gpu_figure_info gpu_figure_info[FIGURE_COUNT] = {
#define GPU_FIGURE(id, name, unit) { name, unit },
#include "record/gpu.def"
#undef GPU_FIGURE
};
