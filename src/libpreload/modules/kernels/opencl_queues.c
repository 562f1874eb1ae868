/*
 * Events have times only on a queue with profiling. So each queue gets it, and the program is
 * answered as if it had not.
 */
#include "config.h"

#include "libpreload/modules/address_map.h"
#include "libpreload/modules/kernels/opencl_api.h"

/* Keys and values, and the final 0. */
#define MOST_PROPERTIES 33

/* What was added to the properties that the program gave. */
enum addition {
	ADDED_NOTHING,
	ADDED_FLAG,
	ADDED_PAIR, /* of CL_QUEUE_PROPERTIES and the flag, at the end of the list */
	ADDED_LIST,
};

static struct address_map additions;

/* A new queue may have the address of one that was released. */
static void *remember(void *queue, enum addition addition)
{
	address_map_take(&additions, queue);
	if (queue && addition != ADDED_NOTHING)
		address_map_put(&additions, queue, addition);
	return queue;
}

static void *create_queue(void *context, void *device, uint64_t flags, int *error)
{
	cl_create_queue *create = OPENCL_NEXT(cl_create_queue, SLOT_CREATE_QUEUE);
	void *queue = flags & CL_QUEUE_PROFILING_ENABLE
			      ? NULL
			      : create(context, device, flags | CL_QUEUE_PROFILING_ENABLE, error);

	return queue ? remember(queue, ADDED_FLAG)
		     : remember(create(context, device, flags, error), ADDED_NOTHING);
}

static enum addition add_profiling(uint64_t changed[MOST_PROPERTIES], const uint64_t *properties)
{
	enum addition addition = properties ? ADDED_PAIR : ADDED_LIST;
	size_t i = 0;

	for (; properties && properties[i]; i += 2) {
		bool has_flags = properties[i] == CL_QUEUE_PROPERTIES;
		if (i + 4 >= MOST_PROPERTIES ||
		    (has_flags &&
		     properties[i + 1] & (CL_QUEUE_PROFILING_ENABLE | CL_QUEUE_ON_DEVICE)))
			return ADDED_NOTHING;
		changed[i] = properties[i];
		changed[i + 1] = properties[i + 1] | (has_flags ? CL_QUEUE_PROFILING_ENABLE : 0);
		addition = has_flags ? ADDED_FLAG : addition;
	}
	if (addition != ADDED_FLAG) {
		changed[i] = CL_QUEUE_PROPERTIES;
		changed[i + 1] = CL_QUEUE_PROFILING_ENABLE;
	}
	return addition;
}

static void *create_queue_with_properties(void *context, void *device, const uint64_t *properties,
					  int *error)
{
	cl_create_queue_with_properties *create =
		OPENCL_NEXT(cl_create_queue_with_properties, SLOT_CREATE_QUEUE_WITH_PROPERTIES);
	uint64_t changed[MOST_PROPERTIES] = { 0 };
	enum addition addition = add_profiling(changed, properties);
	void *queue = addition == ADDED_NOTHING ? NULL : create(context, device, changed, error);

	return queue ? remember(queue, addition)
		     : remember(create(context, device, properties, error), ADDED_NOTHING);
}

/* Undoes add_profiling, and gives the number of elements that remain. */
static size_t remove_profiling(uint64_t *list, size_t count, enum addition addition)
{
	if (addition == ADDED_LIST || count < 3)
		return 0;
	if (addition == ADDED_PAIR) {
		list[count - 3] = 0;
		return count - 2;
	}
	for (size_t i = 0; i + 1 < count; i += 2)
		if (list[i] == CL_QUEUE_PROPERTIES)
			list[i + 1] &= ~(uint64_t)CL_QUEUE_PROFILING_ENABLE;
	return count;
}

static int get_queue_info(void *queue, unsigned name, size_t size, void *value, size_t *true_size)
{
	cl_get_info *get = OPENCL_NEXT(cl_get_info, SLOT_GET_QUEUE_INFO);
	enum addition addition = address_map_get(&additions, queue);
	uint64_t answer[MOST_PROPERTIES];
	size_t len;

	if (addition == ADDED_NOTHING ||
	    (name != CL_QUEUE_PROPERTIES && name != CL_QUEUE_PROPERTIES_ARRAY) ||
	    get(queue, name, sizeof(answer), answer, &len) != CL_SUCCESS)
		return get(queue, name, size, value, true_size);
	if (name == CL_QUEUE_PROPERTIES)
		answer[0] &= ~(uint64_t)CL_QUEUE_PROFILING_ENABLE;
	else
		len = remove_profiling(answer, len / sizeof(*answer), addition) * sizeof(*answer);
	return opencl_answer(answer, len, size, value, true_size);
}

static int get_profiling_info(void *event, unsigned name, size_t size, void *value,
			      size_t *true_size)
{
	void *queue = NULL;

	opencl_info(SLOT_GET_EVENT_INFO, event, CL_EVENT_COMMAND_QUEUE, &queue, sizeof(queue));
	if (address_map_get(&additions, queue) != ADDED_NOTHING)
		return CL_PROFILING_INFO_NOT_AVAILABLE;
	return OPENCL_NEXT(cl_get_info, SLOT_GET_EVENT_PROFILING_INFO)(event, name, size, value,
								       true_size);
}

void opencl_hook_queues(void **dispatch)
{
	dispatch[SLOT_CREATE_QUEUE] = (void *)create_queue;
	dispatch[SLOT_CREATE_QUEUE_WITH_PROPERTIES] = (void *)create_queue_with_properties;
	dispatch[SLOT_GET_QUEUE_INFO] = (void *)get_queue_info;
	dispatch[SLOT_GET_EVENT_PROFILING_INFO] = (void *)get_profiling_info;
}
