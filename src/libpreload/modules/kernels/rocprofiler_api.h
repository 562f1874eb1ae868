/*
 * As much of AMD's rocprofiler-sdk as the collector uses, for its versions 0.4 to 1.0. A handle is
 * a struct of one 64-bit member there, which is passed like that member.
 */
#ifndef TIMEM_LIBPRELOAD_MODULES_KERNELS_ROCPROFILER_API_H
#define TIMEM_LIBPRELOAD_MODULES_KERNELS_ROCPROFILER_API_H

#include "libpreload/modules/kernels/bind.h"

enum {
	ROCP_SUCCESS = 0,
	ROCP_VERSION_1 = 10000,
	ROCP_REGISTER_NO_TOOLS = 1,
	ROCP_BUFFER_LOSSLESS = 2,
	ROCP_CATEGORY_TRACING = 1,
	/* The kinds of records in a buffer, and of requests for an external correlation id. */
	ROCP_KIND_COPY = 10,
	ROCP_KIND_DISPATCH = 11,
	/* The kinds of callbacks, each with its operations. */
	ROCP_CALLBACK_CONTROL = 8,
	ROCP_PAUSE = 0,
	ROCP_RESUME = 1,
	ROCP_CALLBACK_CODE_OBJECT = 10,
	ROCP_KERNEL_SYMBOL = 2,
	ROCP_PHASE_ENTER = 1,
	ROCP_AGENT_VERSION = 1,
	ROCP_AGENT_GPU = 2,
};

enum rocp_direction {
	ROCP_HOST_TO_HOST = 1,
	ROCP_HOST_TO_DEVICE,
	ROCP_DEVICE_TO_HOST,
	ROCP_DEVICE_TO_DEVICE,
};

struct rocp_header {
	uint32_t category, kind;
	const void *payload;
};

/* How the records of dispatches and of copies begin. */
struct rocp_work {
	uint64_t size;
	uint32_t kind, operation;
	uint64_t correlation, external_correlation, thread, start, end;
};

struct rocp_dispatch {
	struct rocp_work work;
	uint64_t info_size, agent, queue, kernel;
};

struct rocp_copy {
	struct rocp_work work;
	uint64_t to_agent, from_agent, bytes;
};

/* The end of a callback's record. What comes before it grew in version 1.0. */
struct rocp_event {
	uint32_t kind, operation, phase;
	const void *payload;
};

struct rocp_callback_v0 {
	uint64_t context, thread, correlation[2];
	struct rocp_event event;
};

struct rocp_callback_v1 {
	uint64_t context, thread, correlation[3];
	struct rocp_event event;
};

struct rocp_kernel_symbol {
	uint64_t size, kernel, code_object;
	const char *name;
};

struct rocp_control {
	uint64_t size;
	uint64_t thread; /* or 0 for the process */
};

struct rocp_agent {
	uint64_t size, id;
	uint32_t type;
	uint8_t unused[244];
	const char *product_name, *model_name;
	uint32_t node;
	int32_t logical_node, number_in_type;
};

struct rocp_client {
	const char *name;
	uint32_t handle;
};

struct rocp_tool {
	size_t size;
	int (*initialize)(void *finalize, void *data);
	void (*finalize)(void *data);
	void *data;
};

typedef struct rocp_tool *rocp_configure(uint32_t version, const char *version_text,
					 uint32_t priority, struct rocp_client *client);
typedef void rocp_deliver(uint64_t context, uint64_t buffer, struct rocp_header **headers,
			  size_t count, void *data, uint64_t dropped);
typedef int rocp_correlate(uint64_t thread, uint64_t context, uint32_t kind, uint32_t operation,
			   uint64_t correlation, uint64_t *external_correlation, void *data);
typedef int rocp_list_agents(uint32_t version, const struct rocp_agent **agents, size_t count,
			     void *data);

#define ROCP_FUNCTIONS(ROW)                                                           \
	ROW(create_context, rocprofiler_create_context, (uint64_t *))                 \
	ROW(start_context, rocprofiler_start_context, (uint64_t))                     \
	ROW(create_buffer, rocprofiler_create_buffer,                                 \
	    (uint64_t, size_t, size_t, uint32_t, rocp_deliver *, void *, uint64_t *)) \
	ROW(flush, rocprofiler_flush_buffer, (uint64_t))                              \
	ROW(trace_to_buffer, rocprofiler_configure_buffer_tracing_service,            \
	    (uint64_t, uint32_t, const uint32_t *, size_t, uint64_t))                 \
	ROW(trace_to_callback, rocprofiler_configure_callback_tracing_service,        \
	    (uint64_t, uint32_t, const uint32_t *, size_t, void *, void *))           \
	ROW(correlate, rocprofiler_configure_external_correlation_id_request_service, \
	    (uint64_t, const uint32_t *, size_t, rocp_correlate *, void *))           \
	ROW(list_agents, rocprofiler_query_available_agents,                          \
	    (uint32_t, rocp_list_agents *, size_t, void *))                           \
	ROW(timestamp, rocprofiler_get_timestamp, (uint64_t *))

struct rocp {
	ROCP_FUNCTIONS(BOUND_MEMBER)
};

/* hip_load.c fills this in, and has the SDK call hip_configure of hip.c. */
extern struct rocp rocp;
rocp_configure hip_configure;

#endif
