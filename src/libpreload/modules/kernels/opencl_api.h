/* As much of OpenCL as the layer uses, so that building timem needs none of its headers. */
#ifndef TIMEM_LIBPRELOAD_MODULES_KERNELS_OPENCL_API_H
#define TIMEM_LIBPRELOAD_MODULES_KERNELS_OPENCL_API_H

#include <stddef.h>
#include <stdint.h>

enum {
	CL_SUCCESS = 0,
	CL_COMPLETE = 0,
	CL_PROFILING_INFO_NOT_AVAILABLE = -7,
	CL_INVALID_VALUE = -30,
	CL_QUEUE_PROFILING_ENABLE = 1 << 1,
	CL_QUEUE_ON_DEVICE = 1 << 2,
	CL_DEVICE_NAME = 0x102b,
	CL_DEVICE_PARENT_DEVICE = 0x1042,
	CL_QUEUE_DEVICE = 0x1091,
	CL_QUEUE_PROPERTIES = 0x1093,
	CL_QUEUE_PROPERTIES_ARRAY = 0x1098,
	CL_IMAGE_ELEMENT_SIZE = 0x1111,
	CL_KERNEL_FUNCTION_NAME = 0x1190,
	CL_EVENT_COMMAND_QUEUE = 0x11d0,
	CL_PROFILING_COMMAND_QUEUED = 0x1280,
	CL_PROFILING_COMMAND_START = 0x1282,
	CL_PROFILING_COMMAND_END = 0x1283,
	CL_LAYER_API_VERSION = 0x4240,
	CL_LAYER_NAME = 0x4241,
	CL_LAYER_API_VERSION_100 = 100,
};
#define CL_DEVICE_TYPE_ALL UINT64_C(0xffffffff)

/* The places of functions in a dispatch table. Those that enqueue work are in opencl.c. */
enum {
	SLOT_GET_PLATFORM_IDS = 0,
	SLOT_GET_DEVICE_IDS = 2,
	SLOT_GET_DEVICE_INFO = 3,
	SLOT_CREATE_QUEUE = 9,
	SLOT_GET_QUEUE_INFO = 12,
	SLOT_GET_IMAGE_INFO = 21,
	SLOT_GET_KERNEL_INFO = 39,
	SLOT_GET_EVENT_INFO = 42,
	SLOT_RELEASE_EVENT = 44,
	SLOT_GET_EVENT_PROFILING_INFO = 45,
	SLOT_SET_EVENT_CALLBACK = 81,
	SLOT_CREATE_QUEUE_WITH_PROPERTIES = 123,
	OPENCL_SLOTS = 131 /* up to the last that the layer knows */
};

/* Every object is a pointer, and all the clGet...Info functions have this type. */
typedef int cl_get_info(void *object, unsigned name, size_t size, void *value, size_t *true_size);
typedef int cl_get_platform_ids(unsigned most, void **platforms, unsigned *count);
typedef int cl_get_device_ids(void *platform, uint64_t type, unsigned most, void **devices,
			      unsigned *count);
typedef void *cl_create_queue(void *context, void *device, uint64_t flags, int *error);
typedef void *cl_create_queue_with_properties(void *context, void *device,
					      const uint64_t *properties, int *error);
typedef int cl_release_event(void *event);
typedef int cl_set_event_callback(void *event, int status,
				  void (*callback)(void *event, int status, void *data),
				  void *data);

/* The dispatch table of the next layer, or of the loader. */
extern void *opencl_next[OPENCL_SLOTS];
#define OPENCL_NEXT(type, slot) ((type *)opencl_next[slot])

static inline int opencl_info(int slot, void *object, unsigned name, void *value, size_t size)
{
	return OPENCL_NEXT(cl_get_info, slot)(object, name, size, value, NULL);
}

/* Answers a query in the manner of clGet...Info. */
int opencl_answer(const void *answer, size_t answer_size, size_t size, void *value,
		  size_t *true_size);

/* Fills in the hooks of opencl_queues.c. */
void opencl_hook_queues(void **dispatch);

#endif
