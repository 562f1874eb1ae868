/* Counts the device memory that is allocated through the runtimes of CUDA and HIP. */
#include "config.h"

#include "libpreload/modules/heap.h"
#include "libpreload/modules/vendor.h"

/* The two runtimes agree on these numbers and layouts. Streams and pools are pointers. */
enum {
	SUCCESS = 0,
	ERROR_NO_DEVICE = 100
};

struct device_extent {
	size_t width, height, depth;
};

struct pitched_pointer {
	void *block;
	size_t pitch, width, height;
};

static void end_free(int status, const void *block, size_t held)
{
	if (status == SUCCESS)
		timem_helper_api.freed(HEAP_DEVICE, held);
	else
		heap_restore_block(HEAP_DEVICE, block, held);
}

/* clang-format off */
/* The last three expressions are evaluated after a call that succeeded. */
#define ALLOCATOR(function, parameters, arguments, block, requested, held) \
	VENDOR_HOOK(function, parameters, arguments, ERROR_NO_DEVICE, heap_is_wanted(), (void)0, \
		    if (status == SUCCESS && out && (block)) \
			    heap_add_block(HEAP_DEVICE, block, requested, held))
#define DEALLOCATOR(function, parameters, arguments) \
	VENDOR_HOOK(function, parameters, arguments, ERROR_NO_DEVICE, heap_is_wanted(), \
		    size_t held = heap_remove_block(HEAP_DEVICE, block), \
		    end_free(status, block, held))

#define PLAIN(function) \
	ALLOCATOR(function, (void **out, size_t size), (out, size), *out, size, size)
#define WITH_FLAGS(function) \
	ALLOCATOR(function, (void **out, size_t size, unsigned flags), (out, size, flags), \
		  *out, size, size)
#define ON_STREAM(function) \
	ALLOCATOR(function, (void **out, size_t size, void *stream), (out, size, stream), \
		  *out, size, size)
#define FROM_POOL(function) \
	ALLOCATOR(function, (void **out, size_t size, void *pool, void *stream), \
		  (out, size, pool, stream), *out, size, size)
#define PITCHED_2D(function) \
	ALLOCATOR(function, (void **out, size_t *pitch, size_t width, size_t height), \
		  (out, pitch, width, height), *out, width * height, *pitch * height)
#define PITCHED_3D(function) \
	ALLOCATOR(function, (struct pitched_pointer *out, struct device_extent extent), \
		  (out, extent), out->block, extent.width * extent.height * extent.depth, \
		  out->pitch * extent.height * extent.depth)
#define FREE(function) DEALLOCATOR(function, (void *block), (block))
#define FREE_ON_STREAM(function) DEALLOCATOR(function, (void *block, void *stream), (block, stream))

PLAIN(cudaMalloc)
WITH_FLAGS(cudaMallocManaged)
ON_STREAM(cudaMallocAsync)
FROM_POOL(cudaMallocFromPoolAsync)
PITCHED_2D(cudaMallocPitch)
PITCHED_3D(cudaMalloc3D)
FREE(cudaFree)
FREE_ON_STREAM(cudaFreeAsync)

/* What those become under nvcc's --default-stream per-thread. */
ON_STREAM(cudaMallocAsync_ptsz)
FROM_POOL(cudaMallocFromPoolAsync_ptsz)
FREE_ON_STREAM(cudaFreeAsync_ptsz)

PLAIN(hipMalloc)
WITH_FLAGS(hipMallocManaged)
WITH_FLAGS(hipExtMallocWithFlags)
ON_STREAM(hipMallocAsync)
FROM_POOL(hipMallocFromPoolAsync)
PITCHED_2D(hipMallocPitch)
PITCHED_3D(hipMalloc3D)
FREE(hipFree)
FREE_ON_STREAM(hipFreeAsync)
/* clang-format on */
