/*
 * The collector for OpenCL: a layer, which the loader puts between the program and the driver.
 * Work is counted as it is enqueued, and timed in a callback of its event, so nothing waits for it.
 */
#include "config.h"

#include "base/clock.h"
#include "libpreload/modules/address_map.h"
#include "libpreload/modules/kernels/opencl_api.h"
#include "libpreload/modules/kernels/table.h"

#include <pthread.h>
#include <stdlib.h>
#include <unistd.h>

#define MOST_PLATFORMS 16
#define MOST_DEVICES 256
/* A callback may come a little after the program has seen its event complete. */
#define PATIENCE_AT_EXIT (100 * MILLISECOND)

struct device {
	uint32_t entry;
	_Atomic int64_t clock_offset; /* CLOCK_MONOTONIC less the device's clock, at the least */
};

/* Work that has been enqueued, until its callback. */
struct command {
	struct device *device;
	uint32_t entry;
	int64_t enqueued; /* just before the call */
};

void *opencl_next[OPENCL_SLOTS];

static _Atomic int64_t pending;
static pid_t pending_owner;

/* Its place among the devices of all platforms, in the order in which the loader lists them. */
static uint32_t device_number(void *device)
{
	void *platforms[MOST_PLATFORMS], *devices[MOST_DEVICES];
	unsigned platform_count = 0, number = 0;

	OPENCL_NEXT(cl_get_platform_ids, SLOT_GET_PLATFORM_IDS)
	(MOST_PLATFORMS, platforms, &platform_count);
	for (unsigned i = 0; i < MIN(platform_count, MOST_PLATFORMS); i++) {
		unsigned count = 0;
		OPENCL_NEXT(cl_get_device_ids, SLOT_GET_DEVICE_IDS)
		(platforms[i], CL_DEVICE_TYPE_ALL, MOST_DEVICES, devices, &count);
		for (unsigned k = 0; k < MIN(count, MOST_DEVICES); k++, number++)
			if (devices[k] == device)
				return number;
	}
	return number;
}

/* A part of a device counts as the whole. NULL if there is no memory. */
static struct device *device_of(void *queue)
{
	static struct address_map known;
	void *handle = NULL, *parent = NULL;
	char name[256] = "";

	opencl_info(SLOT_GET_QUEUE_INFO, queue, CL_QUEUE_DEVICE, &handle, sizeof(handle));
	struct device *device = address_map_pointer(&known, handle);
	while (!device &&
	       opencl_info(SLOT_GET_DEVICE_INFO, handle, CL_DEVICE_PARENT_DEVICE, &parent,
			   sizeof(parent)) == CL_SUCCESS &&
	       parent)
		device = address_map_pointer(&known, handle = parent);
	if (device || !handle || !(device = malloc(sizeof(*device))))
		return device;
	opencl_info(SLOT_GET_DEVICE_INFO, handle, CL_DEVICE_NAME, name, sizeof(name) - 1);
	device->entry = table_device(RUNTIME_OPENCL, device_number(handle), name);
	device->clock_offset = INT64_MIN;
	address_map_put(&known, handle, (uintptr_t)device);
	return device;
}

static uint64_t event_time(void *event, unsigned name)
{
	uint64_t time;
	int status = opencl_info(SLOT_GET_EVENT_PROFILING_INFO, event, name, &time, sizeof(time));

	return status == CL_SUCCESS ? time : 0;
}

/* The device stamps a command as queued after the host has read its own clock for it. */
static uint64_t clock_offset(const struct command *command, void *event)
{
	uint64_t queued = event_time(event, CL_PROFILING_COMMAND_QUEUED);
	int64_t known = command->device->clock_offset;
	int64_t offset = (int64_t)(command->enqueued - queued);

	if (queued == 0 || offset <= known)
		return known;
	command->device->clock_offset = offset;
	return offset;
}

static void command_ended(void *event, int status, void *data)
{
	struct command *command = data;

	if (status == CL_COMPLETE)
		table_time(command->entry, event_time(event, CL_PROFILING_COMMAND_START),
			   event_time(event, CL_PROFILING_COMMAND_END),
			   clock_offset(command, event));
	free(command);
	pending--;
}

static void await_callbacks(void)
{
	int64_t deadline = clock_now() + PATIENCE_AT_EXIT;

	while (pending > 0 && getpid() == pending_owner && clock_now() < deadline)
		nanosleep(&(struct timespec){ .tv_nsec = MILLISECOND }, NULL);
}

/* At the first command, so that the handler runs before those that shut the driver down. */
static void prepare_for_exit(void)
{
	pending_owner = getpid();
	atexit(await_callbacks);
}

static void time_when_done(void *event, struct command command)
{
	static pthread_once_t once = PTHREAD_ONCE_INIT;
	struct command *kept = malloc(sizeof(*kept));

	if (!kept)
		return;
	*kept = command;
	pthread_once(&once, prepare_for_exit);
	pending++;
	if (OPENCL_NEXT(cl_set_event_callback, SLOT_SET_EVENT_CALLBACK)(
		    event, CL_COMPLETE, command_ended, kept) != CL_SUCCESS)
		command_ended(event, CL_INVALID_VALUE, kept);
}

static uint32_t count_kernel(struct kernels_key key, void *kernel)
{
	char short_name[256], *name = short_name;
	size_t size = 0;

	OPENCL_NEXT(cl_get_info, SLOT_GET_KERNEL_INFO)
	(kernel, CL_KERNEL_FUNCTION_NAME, 0, NULL, &size);
	if (size > sizeof(short_name))
		name = malloc(size);
	bool is_named = name && size > 0 &&
			opencl_info(SLOT_GET_KERNEL_INFO, kernel, CL_KERNEL_FUNCTION_NAME, name,
				    size) == CL_SUCCESS;
	uint32_t entry = table_count(key, is_named ? name : "", 0);
	if (name != short_name)
		free(name);
	return entry;
}

static void add_command(void *queue, void *event, int64_t enqueued, struct kernels_key key,
			void *kernel, uint64_t bytes)
{
	int saved_errno = errno;
	struct command command = { .device = device_of(queue), .enqueued = enqueued };

	key.device = command.device ? command.device->entry : 0;
	command.entry = kernel ? count_kernel(key, kernel) : table_count(key, "", bytes);
	if (command.entry)
		time_when_done(event, command);
	errno = saved_errno;
}

static uint64_t volume(const size_t *box)
{
	return (uint64_t)box[0] * box[1] * box[2];
}

static uint64_t image_bytes(void *image, const size_t *box)
{
	size_t element = 0;

	opencl_info(SLOT_GET_IMAGE_INFO, image, CL_IMAGE_ELEMENT_SIZE, &element, sizeof(element));
	return element * volume(box);
}

#define UNWRAP(...) __VA_ARGS__
#define COMMAND(...) DEFINE_HOOK(__VA_ARGS__)
/* An event that the program did not ask for is released at once. It lasts until its callback. */
#define DEFINE_HOOK(name, slot, parameters, arguments, entry_kind, kernel, bytes)            \
	static int enqueue_##name(void *queue, UNWRAP parameters, unsigned wait_count,       \
				  void *const *wait_for, void **event)                       \
	{                                                                                    \
		struct kernels_key key = { entry_kind, .region = table_launching_region() }; \
		void *own_event = NULL, **result = event ? event : &own_event;               \
		int64_t now = clock_now();                                                   \
		int status = OPENCL_NEXT(__typeof__(enqueue_##name), slot)(                  \
			queue, UNWRAP arguments, wait_count, wait_for, result);              \
		if (status == CL_SUCCESS)                                                    \
			add_command(queue, *result, now, key, kernel, bytes);                \
		if (status == CL_SUCCESS && own_event)                                       \
			OPENCL_NEXT(cl_release_event, SLOT_RELEASE_EVENT)(own_event);        \
		return status;                                                               \
	}
#include "libpreload/modules/kernels/opencl_commands.def"
#undef COMMAND

int opencl_answer(const void *answer, size_t answer_size, size_t size, void *value,
		  size_t *true_size)
{
	if (value && size < answer_size)
		return CL_INVALID_VALUE;
	if (value)
		memcpy(value, answer, answer_size);
	if (true_size)
		*true_size = answer_size;
	return CL_SUCCESS;
}

HOOK int clGetLayerInfo(unsigned name, size_t size, void *value, size_t *true_size);
int clGetLayerInfo(unsigned name, size_t size, void *value, size_t *true_size)
{
	static const unsigned version = CL_LAYER_API_VERSION_100;

	if (name == CL_LAYER_NAME)
		return opencl_answer("timem", sizeof("timem"), size, value, true_size);
	return name == CL_LAYER_API_VERSION
		       ? opencl_answer(&version, sizeof(version), size, value, true_size)
		       : CL_INVALID_VALUE;
}

/* After an error, the loader goes on without the layer. It fills in the places that are NULL. */
HOOK int clInitLayer(unsigned count, void *const *next, unsigned *own_count, void ***own);
int clInitLayer(unsigned count, void *const *next, unsigned *own_count, void ***own)
{
	static void *dispatch[OPENCL_SLOTS];
	static _Atomic bool is_in_use;

	if (count < OPENCL_SLOTS || !table_attach())
		return CL_INVALID_VALUE;
	if (atomic_exchange(&is_in_use, true)) {
		table_note("a process has two OpenCL loaders, and only the first is measured");
		return CL_INVALID_VALUE;
	}
	memcpy(opencl_next, next, sizeof(opencl_next));
#define COMMAND(name, slot, ...) dispatch[slot] = (void *)enqueue_##name;
#include "libpreload/modules/kernels/opencl_commands.def"
	opencl_hook_queues(dispatch);
	*own_count = OPENCL_SLOTS;
	*own = dispatch;
	return CL_SUCCESS;
}
