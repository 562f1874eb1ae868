/* The variable that names a tool for NVTX. timem sets it, and the ranges module reads it. */
#ifndef TIMEM_ABI_RANGE_VARIABLES_H
#define TIMEM_ABI_RANGE_VARIABLES_H

#include "base/util.h"

#define NVTX_VARIABLE "NVTX_INJECTION64_PATH"
#define RANGES_MODULE_FILE "/timem-ranges.so"

static inline bool ranges_names_another_tool(const char *value)
{
	return value && *value && !has_suffix(value, RANGES_MODULE_FILE);
}

#endif
