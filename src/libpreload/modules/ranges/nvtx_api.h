/* As much of NVTX's interface for tools as timem uses. It is the same in versions 2 and 3. */
#ifndef TIMEM_LIBPRELOAD_MODULES_RANGES_NVTX_API_H
#define TIMEM_LIBPRELOAD_MODULES_RANGES_NVTX_API_H

#include <stddef.h>
#include <stdint.h>

#define NVTX_TABLE_OF_CALLBACKS 1
/* What a push or a pop returns if the tool does not tell the depth, as when there is no tool. */
#define NVTX_DEPTH_UNKNOWN (-2)

enum nvtx_module {
	NVTX_PLAIN = 1,
	NVTX_DOMAINS = 5
};

enum nvtx_text_type {
	NVTX_NARROW = 1,
	NVTX_WIDE,
	NVTX_REGISTERED
};

struct nvtx_attributes {
	uint16_t version, size;
	uint32_t unused1[5];
	uint64_t unused2;
	int32_t text_type;
	const void *text;
};

typedef void (*nvtx_function)(void);

struct nvtx_callbacks {
	size_t size;
	/* Each element of the table points to the place for one function. */
	int (*get_table)(enum nvtx_module module, nvtx_function ***table, unsigned *count);
};

#endif
