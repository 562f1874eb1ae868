/*
 * The collector for HIP, as a tool of rocprofiler-sdk. The SDK asks the launching thread for an
 * external correlation id, and puts that in the record. Here it is the region.
 */
#include "config.h"

#include "base/clock.h"
#include "libpreload/modules/address_map.h"
#include "libpreload/modules/kernels/batches.h"
#include "libpreload/modules/kernels/rocprofiler_api.h"
#include "libpreload/modules/kernels/table.h"

#include <stdlib.h>

#define BUFFER_SIZE (1 << 20)

static uint32_t sdk_version;
static uint64_t buffer, clock_offset;
static struct batches batches;
/* A record has only the ids of its kernel and its agents. */
static struct address_map kernel_names, devices;

/* An id may be 0, and a key may not. */
static const void *key_of(uint64_t id)
{
	return (const void *)(uintptr_t)(id + 1); /* NOLINT(performance-no-int-to-ptr) */
}

/* The name is kept when its code is unloaded, since records may still come. */
static void add_symbol(const struct rocp_kernel_symbol *symbol)
{
	const char *name = symbol->name ? symbol->name : "";
	/* The symbol is that of the kernel's descriptor. */
	char *copy = strndup(name, strlen(name) - (has_suffix(name, ".kd") ? strlen(".kd") : 0));

	if (copy && !address_map_put(&kernel_names, key_of(symbol->kernel), (uintptr_t)copy))
		free(copy);
}

static void handle_event(const struct rocp_event *event)
{
	if (event->phase != ROCP_PHASE_ENTER)
		return;
	if (event->kind == ROCP_CALLBACK_CODE_OBJECT && event->operation == ROCP_KERNEL_SYMBOL)
		add_symbol(event->payload);
	if (event->kind == ROCP_CALLBACK_CONTROL && event->operation <= ROCP_RESUME)
		timem_helper_api.set_paused(
			event->operation == ROCP_PAUSE,
			(pid_t)((const struct rocp_control *)event->payload)->thread);
}

static void called_v0(struct rocp_callback_v0 record, void *user UNUSED, void *data UNUSED)
{
	handle_event(&record.event);
}

static void called_v1(struct rocp_callback_v1 record, void *user UNUSED, void *data UNUSED)
{
	handle_event(&record.event);
}

static int give_region(uint64_t thread UNUSED, uint64_t context UNUSED, uint32_t kind UNUSED,
		       uint32_t operation UNUSED, uint64_t correlation UNUSED, uint64_t *external,
		       void *data UNUSED)
{
	*external = table_launching_region();
	return 0;
}

static int add_agents(uint32_t version UNUSED, const struct rocp_agent **agents, size_t count,
		      void *data UNUSED)
{
	for (size_t i = 0; i < count; i++) {
		const struct rocp_agent *agent = agents[i];
		if (agent->type == ROCP_AGENT_GPU)
			address_map_put(
				&devices, key_of(agent->id),
				table_device(RUNTIME_HIP, agent->number_in_type,
					     agent->product_name ? agent->product_name : ""));
	}
	return ROCP_SUCCESS;
}

static void add_work(const struct rocp_work *work, enum entry_kind kind, uint64_t agent,
		     const char *name, uint64_t bytes)
{
	uint32_t device = address_map_get(&devices, key_of(agent));
	struct kernels_key key = { kind, .region = (uint32_t)work->external_correlation };

	/* A copy from host to host names no GPU. */
	key.device = device ? device : table_device(RUNTIME_HIP, UINT32_MAX, "");
	table_time(table_count(key, name ? name : "", bytes), work->start, work->end, clock_offset);
}

static void add_dispatch(const struct rocp_dispatch *dispatch)
{
	add_work(&dispatch->work, ENTRY_KERNEL, dispatch->agent,
		 address_map_pointer(&kernel_names, key_of(dispatch->kernel)), 0);
}

static enum entry_kind kind_of_copy(const struct rocp_copy *copy)
{
	switch (copy->work.operation) {
	case ROCP_HOST_TO_HOST:
		return ENTRY_HOST_TO_HOST;
	case ROCP_HOST_TO_DEVICE:
		return ENTRY_HOST_TO_DEVICE;
	case ROCP_DEVICE_TO_HOST:
		return ENTRY_DEVICE_TO_HOST;
	case ROCP_DEVICE_TO_DEVICE:
		return copy->to_agent == copy->from_agent ? ENTRY_DEVICE_TO_DEVICE
							  : ENTRY_PEER_TO_PEER;
	default:
		return ENTRY_OTHER_COPY;
	}
}

static void add_copy(const struct rocp_copy *copy)
{
	enum entry_kind kind = kind_of_copy(copy);

	add_work(&copy->work, kind,
		 kind == ENTRY_HOST_TO_DEVICE ? copy->to_agent : copy->from_agent, NULL,
		 copy->bytes);
}

/* `dropped` counts from the buffer's creation. Calls for one buffer never overlap. */
static void deliver(uint64_t context UNUSED, uint64_t from UNUSED, struct rocp_header **headers,
		    size_t count, void *data UNUSED, uint64_t dropped)
{
	static uint64_t dropped_before;

	table->dropped += excess(dropped, dropped_before);
	dropped_before = dropped;
	for (size_t i = 0; i < count; i++) {
		const struct rocp_work *work = headers[i]->payload;
		uint32_t kind =
			headers[i]->category == ROCP_CATEGORY_TRACING ? headers[i]->kind : 0;
		if (kind == ROCP_KIND_DISPATCH && work->size >= sizeof(struct rocp_dispatch))
			add_dispatch(headers[i]->payload);
		else if (kind == ROCP_KIND_COPY && work->size >= sizeof(struct rocp_copy))
			add_copy(headers[i]->payload);
		else if (kind == ROCP_KIND_DISPATCH || kind == ROCP_KIND_COPY)
			table->dropped++;
	}
}

static void flush(bool is_last UNUSED)
{
	rocp.flush(buffer);
}

/* Gives the first error. */
static int start_tracing(void)
{
	static const uint32_t kinds[] = { ROCP_KIND_COPY, ROCP_KIND_DISPATCH };
	void *called = sdk_version >= ROCP_VERSION_1 ? (void *)called_v1 : (void *)called_v0;
	uint64_t context = 0, now = 0;
	int status = rocp.timestamp(&now);

	clock_offset = clock_now() - now;
	if (!status)
		status = rocp.list_agents(ROCP_AGENT_VERSION, add_agents, sizeof(struct rocp_agent),
					  NULL);
	if (!status)
		status = rocp.create_context(&context);
	if (!status)
		status = rocp.trace_to_callback(context, ROCP_CALLBACK_CODE_OBJECT, NULL, 0, called,
						NULL);
	if (!status)
		status = rocp.trace_to_callback(context, ROCP_CALLBACK_CONTROL, NULL, 0, called,
						NULL);
	if (!status)
		status = rocp.correlate(context, kinds, COUNT_OF(kinds), give_region, NULL);
	if (!status)
		status = rocp.create_buffer(context, BUFFER_SIZE, BUFFER_SIZE / 2,
					    ROCP_BUFFER_LOSSLESS, deliver, NULL, &buffer);
	for (size_t i = 0; !status && i < COUNT_OF(kinds); i++)
		status = rocp.trace_to_buffer(context, kinds[i], NULL, 0, buffer);
	return status ? status : rocp.start_context(context);
}

static int initialize(void *finalize UNUSED, void *data UNUSED)
{
	int status = start_tracing();

	if (status == ROCP_SUCCESS)
		batches_start(&batches, flush);
	else
		table_note("HIP's are not measured: rocprofiler-sdk refused with error %d", status);
	return 0;
}

static void finalize(void *data UNUSED)
{
	batches_stop(&batches);
}

struct rocp_tool *hip_configure(uint32_t version, const char *version_text UNUSED,
				uint32_t priority UNUSED, struct rocp_client *client)
{
	static struct rocp_tool tool = { sizeof(tool), initialize, finalize, NULL };

	sdk_version = version;
	client->name = "timem";
	return &tool;
}
