/*
 * A stand-in for rocprofiler-sdk. No package has its headers, so this uses timem's declarations,
 * and can show no fault in them. It keeps records back until a flush or the watermark, and hands
 * them over in reverse order, from a thread of its own.
 */
#include "../modules/check.h"
#include "libpreload/modules/kernels/rocprofiler_api.h"
#include "simulated.h"

#include <pthread.h>
#include <stdio.h>

#define MOST_HELD 700
#define CONTEXT 11
#define BUFFER 22
/* Agent 0 is the CPU. */
#define AGENT_OF(device) ((device) + 1)

union record {
	struct rocp_work work;
	struct rocp_dispatch dispatch;
	struct rocp_copy copy;
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t flushed = PTHREAD_COND_INITIALIZER;
static struct rocp_tool *tool;
static rocp_deliver *tool_deliver;
static rocp_correlate *tool_correlate;
static void *callbacks[ROCP_CALLBACK_CODE_OBJECT + 1];
static bool is_traced[ROCP_KIND_DISPATCH + 1], is_configuring;
static union record held[MOST_HELD];
static size_t held_count;
static uint64_t dropped, kernel_count;

static uint32_t version(void)
{
	return setting("SDK_VERSION", ROCP_VERSION_1);
}

static void call_back(uint32_t kind, uint32_t operation, uint32_t phase, const void *payload)
{
	struct rocp_event event = { kind, operation, phase, payload };
	void (*as_v0)(struct rocp_callback_v0, void *, void *) = callbacks[kind];
	void (*as_v1)(struct rocp_callback_v1, void *, void *) = callbacks[kind];

	if (as_v0 && version() < ROCP_VERSION_1)
		as_v0((struct rocp_callback_v0){ .event = event }, NULL, NULL);
	else if (as_v1)
		as_v1((struct rocp_callback_v1){ .event = event }, NULL, NULL);
}

static void *hand_over(void *unused)
{
	static struct rocp_header headers[MOST_HELD + 1], *list[MOST_HELD + 1];
	size_t count = 0;

	for (; held_count > 0; count++) {
		const union record *record = &held[--held_count];
		headers[count] =
			(struct rocp_header){ ROCP_CATEGORY_TRACING, record->work.kind, record };
	}
	/* A record of another category. */
	headers[count++] = (struct rocp_header){ 3, ROCP_KIND_DISPATCH, NULL };
	for (size_t i = 0; i < count; i++)
		list[i] = &headers[i];
	tool_deliver(CONTEXT, BUFFER, list, count, NULL, dropped);
	return unused;
}

static void deliver(void)
{
	pthread_t worker;

	CHECK(pthread_create(&worker, NULL, hand_over, NULL) == 0);
	pthread_join(worker, NULL);
	pthread_cond_broadcast(&flushed);
}

/* The code is loaded for each launch, and unloaded before the record comes. */
static uint64_t load_kernel(const char *name)
{
	char symbol_name[8192];
	struct rocp_kernel_symbol symbol = { sizeof(symbol), kernel_count++, 1, symbol_name };

	snprintf(symbol_name, sizeof(symbol_name), "%s.kd", name);
	call_back(ROCP_CALLBACK_CODE_OBJECT, 1, ROCP_PHASE_ENTER, NULL);
	call_back(ROCP_CALLBACK_CODE_OBJECT, ROCP_KERNEL_SYMBOL, ROCP_PHASE_ENTER, &symbol);
	call_back(ROCP_CALLBACK_CODE_OBJECT, ROCP_KERNEL_SYMBOL, ROCP_PHASE_ENTER + 1, &symbol);
	memset(symbol_name, 'x', sizeof(symbol_name) - 1);
	return symbol.kernel;
}

static union record record_of(const struct work *work)
{
	struct rocp_work head = { .kind = work->what ? ROCP_KIND_COPY : ROCP_KIND_DISPATCH };
	uint64_t own = AGENT_OF(work->device);

	head.start = work->ns > 0 ? device_clock() : 0;
	head.end = head.start ? head.start + work->ns : 0;
	CHECK(tool_correlate(0, CONTEXT, head.kind, 0, 0, &head.external_correlation, NULL) == 0);
	if (work->what == WORK_KERNEL) {
		head.size = sizeof(struct rocp_dispatch) + 96;
		return (union record){ .dispatch = { head, 64, own, 1, load_kernel(work->name) } };
	}
	head.size = sizeof(struct rocp_copy) + (version() < ROCP_VERSION_1 ? 0 : 16);
	head.operation = work->what == WORK_TO_DEVICE ? ROCP_HOST_TO_DEVICE
			 : work->what == WORK_TO_HOST ? ROCP_DEVICE_TO_HOST
						      : ROCP_DEVICE_TO_DEVICE;
	return (union record){ .copy = { head,
					 work->what == WORK_TO_HOST   ? 0
					 : work->what == WORK_TO_PEER ? AGENT_OF(!work->device)
								      : own,
					 work->what == WORK_TO_DEVICE ? 0 : own, work->bytes } };
}

/* A fill is a kernel of HIP's own, and work that never ends has no record. */
static void trace(const struct work *work)
{
	const struct rocp_control process = { sizeof(process), 0 };

	for (int phase = 0; (work->what == WORK_PAUSE || work->what == WORK_RESUME) && phase < 2;)
		call_back(ROCP_CALLBACK_CONTROL,
			  work->what == WORK_PAUSE ? ROCP_PAUSE : ROCP_RESUME,
			  ROCP_PHASE_ENTER + phase++, &process);
	pthread_mutex_lock(&lock);
	dropped += work->what == WORK_DROP ? work->count : 0;
	while (work->what == WORK_AWAIT_FLUSH && held_count > 0)
		pthread_cond_wait(&flushed, &lock);
	for (int i = 0; work->what < WORK_FILL && work->ns != ENDLESS && i < work->count; i++) {
		held[held_count] = record_of(work);
		held_count += is_traced[held[held_count].work.kind];
		if (held_count == MOST_HELD)
			deliver();
	}
	pthread_mutex_unlock(&lock);
}

static void finalize(void)
{
	runtime_tracer = NULL;
	tool->finalize(tool->data);
	tool_deliver = NULL;
}

#define DEFINE(function, ...)      \
	int function(__VA_ARGS__); \
	int function(__VA_ARGS__)

DEFINE(rocprofiler_set_api_table, void)
{
	static bool has_started;
	const char *listed = getenv("ROCP_TOOL_LIBRARIES");
	rocp_configure *configure = dlsym(RTLD_DEFAULT, "rocprofiler_configure");
	struct rocp_client client = { 0 };

	if (has_started)
		return 0;
	has_started = is_configuring = true;
	if (listed) {
		rocp_configure *other = dlsym(dlopen(listed, RTLD_LAZY), "rocprofiler_configure");
		CHECK(other != NULL);
		other(version(), "", 0, &client);
	}
	if (configure && (tool = configure(version(), "", 1, &client))) {
		CHECK(tool->size == sizeof(*tool) && client.name);
		atexit(finalize);
		tool->initialize(NULL, tool->data);
	}
	is_configuring = false;
	return 0;
}

DEFINE(rocprofiler_create_context, uint64_t *context)
{
	*context = CONTEXT;
	return (int)setting("SUBSCRIBE_ERROR", 0);
}

DEFINE(rocprofiler_start_context, uint64_t context)
{
	CHECK(context == CONTEXT);
	runtime_tracer = setting("ENABLE_ERROR", 0) ? NULL : trace;
	return (int)setting("ENABLE_ERROR", 0);
}

DEFINE(rocprofiler_create_buffer, uint64_t context, size_t size, size_t watermark, uint32_t policy,
       rocp_deliver *callback, void *data, uint64_t *buffer)
{
	CHECK(is_configuring && context == CONTEXT && watermark <= size && policy && !data);
	tool_deliver = callback;
	*buffer = BUFFER;
	return 0;
}

DEFINE(rocprofiler_flush_buffer, uint64_t buffer)
{
	CHECK(buffer == BUFFER && tool_deliver);
	pthread_mutex_lock(&lock);
	deliver();
	pthread_mutex_unlock(&lock);
	return 0;
}

DEFINE(rocprofiler_configure_buffer_tracing_service, uint64_t context, uint32_t kind,
       const uint32_t *operations, size_t count, uint64_t buffer)
{
	CHECK(is_configuring && context == CONTEXT && !operations && !count && buffer == BUFFER);
	is_traced[kind] = true;
	return 0;
}

DEFINE(rocprofiler_configure_callback_tracing_service, uint64_t context, uint32_t kind,
       const uint32_t *operations, size_t count, void *callback, void *data)
{
	CHECK(is_configuring && context == CONTEXT && !operations && !count && !data);
	callbacks[kind] = callback;
	return 0;
}

DEFINE(rocprofiler_configure_external_correlation_id_request_service, uint64_t context,
       const uint32_t *kinds, size_t count, rocp_correlate *callback, void *data)
{
	CHECK(is_configuring && context == CONTEXT && kinds && count == 2 && !data);
	tool_correlate = callback;
	return 0;
}

DEFINE(rocprofiler_query_available_agents, uint32_t agent_version, rocp_list_agents *callback,
       size_t size, void *data)
{
	static const struct rocp_agent cpu = { .type = 1, .product_name = "A CPU" };
	static const struct rocp_agent gpus[] = {
		{ .id = AGENT_OF(0), .type = ROCP_AGENT_GPU, .product_name = "Instinct" },
		{ .id = AGENT_OF(1),
		  .type = ROCP_AGENT_GPU,
		  .product_name = "Instinct",
		  .number_in_type = 1 },
	};
	const struct rocp_agent *agents[] = { &cpu, &gpus[0], &gpus[1] };

	CHECK(size <= 296);
	return callback(agent_version, agents, 3, data);
}

DEFINE(rocprofiler_get_timestamp, uint64_t *now)
{
	*now = device_clock();
	return 0;
}
