#include "config.h"

#include "metric/inside.h"

#include <stdlib.h>

const char *const heap_names[HEAP_KINDS] = { [HEAP_HOST] = "heap", [HEAP_DEVICE] = "device_heap" };

const char *const module_names[MODULE_COUNT] = {
#define MODULE(id, name, unseen) name,
#include "wire/modules.def"
#undef MODULE
};

const char *const node_kind_names[NODE_KINDS] = {
	[NODE_MARKED] = "marked",
	[NODE_OPENMP] = "openmp",
	[NODE_KOKKOS_KERNEL] = "kokkos_kernel",
	[NODE_KOKKOS_REGION] = "kokkos_region",
	[NODE_FUNCTION] = "function",
	[NODE_NCCL] = "nccl",
	[NODE_MPI] = "mpi",
};

void inside_free(struct inside *inside)
{
	for (size_t i = 0; i < inside->thread_count; i++)
		free(inside->threads[i].counts);
	for (size_t i = 0; i < inside->region_count; i++) {
		free(inside->regions[i].name);
		free(inside->regions[i].counts);
	}
	for (size_t i = 0; i < inside->call_count; i++)
		free(inside->calls[i].name);
	free(inside->threads);
	free(inside->regions);
	free(inside->calls);
}
