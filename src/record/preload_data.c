#include "config.h"

#include "record/preload_data.h"

#include <stdlib.h>

const char *const heap_names[HEAP_KINDS] = { [HEAP_HOST] = "heap", [HEAP_DEVICE] = "device_heap" };

const char *const module_names[MODULE_COUNT] = {
#define MODULE(id, name, unseen) name,
#include "base/modules.def"
#undef MODULE
};

const char *const frame_kind_names[FRAME_KINDS] = {
#define FRAME_KIND(id, name) name,
#include "base/frame_kinds.def"
#undef FRAME_KIND
};

void preload_data_free(struct preload_data *preload)
{
	for (size_t i = 0; i < preload->thread_count; i++)
		free(preload->threads[i].counts);
	for (size_t i = 0; i < preload->region_count; i++) {
		free(preload->regions[i].name);
		free(preload->regions[i].counts);
	}
	for (size_t i = 0; i < preload->call_count; i++)
		free(preload->calls[i].name);
	free(preload->threads);
	free(preload->regions);
	free(preload->calls);
}
