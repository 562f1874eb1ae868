#include "config.h"

#include "source/sources.h"

const struct source gpu_source = {
	.name = "gpu",
	.serves = NEED_GPU,
};
