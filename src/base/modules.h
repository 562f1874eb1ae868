/* What --preload can measure. The helper and the record number these things alike. */
#ifndef TIMEM_BASE_MODULES_H
#define TIMEM_BASE_MODULES_H

enum module {
#define MODULE(id, ...) MODULE_##id,
#include "base/modules.def"
#undef MODULE
	MODULE_COUNT
};

enum frame_kind {
#define FRAME_KIND(id, name) FRAME_##id,
#include "base/frame_kinds.def"
#undef FRAME_KIND
	FRAME_KINDS,
	FRAME_REGION_KINDS = FRAME_NCCL,
	/* Those of a profile, which the helper's memory never holds. */
	FRAME_PROGRAM = FRAME_KINDS,
	FRAME_NATIVE_CODE,
	FRAME_PYTHON_CODE,
	FRAME_JIT_CODE,
	FRAME_OTHER, /* a row that is no function */
	FRAME_ALL_KINDS
};

enum heap_kind {
	HEAP_HOST,
	HEAP_DEVICE,
	HEAP_KINDS
};

#endif
