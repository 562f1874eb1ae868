/*
 * The collector for CUDA, which the driver starts as it initializes. CUPTI's records come late, in
 * any order and on its own thread. So each call that launches work leaves its region under its
 * correlation id, which the records have too.
 */
#include "config.h"

#include "base/clock.h"
#include "libpreload/modules/kernels/batches.h"
#include "libpreload/modules/kernels/cupti_api.h"
#include "libpreload/modules/kernels/table.h"
#include "libpreload/modules/vendor.h"

#include <stdio.h>
#include <stdlib.h>

/* About 1,200 kernels. One that is still running holds back the others in its buffer. */
#define BUFFER_SIZE (256 << 10)
#define LAUNCH_SETS 65536
#define LAUNCH_WAYS 4

static const enum cupti_kind kinds[] = { CUPTI_KIND_KERNEL, CUPTI_KIND_COPY, CUPTI_KIND_FILL,
					 CUPTI_KIND_PEER_COPY };

static struct cupti cupti;
static void *subscriber;
static struct batches batches;
static uint64_t clock_offset;
static _Atomic bool program_uses_cupti;

/*
 * The latest launches: a correlation id in the high half, and a region in the low. None is removed
 * when its record comes, since the launch of a graph has many.
 */
static _Atomic uint64_t (*launches)[LAUNCH_WAYS];

/* Ids often rise in even steps, which must not all land in a few sets. */
static _Atomic uint64_t *set_of(uint32_t correlation)
{
	return launches[(correlation ^ correlation / LAUNCH_SETS) % LAUNCH_SETS];
}

static void remember_launch(uint32_t correlation, uint32_t region)
{
	if (!launches)
		return;
	_Atomic uint64_t *set = set_of(correlation);
	uint64_t moved = (uint64_t)correlation << 32 | region;

	for (int way = 0; moved && way < LAUNCH_WAYS; way++)
		moved = atomic_exchange(&set[way], moved);
}

/* Work that the driver starts by itself has no region, and is paused if the process is so now. */
static uint32_t region_of(uint32_t correlation)
{
	_Atomic uint64_t *set = set_of(correlation);

	for (int way = 0; way < LAUNCH_WAYS; way++) {
		uint64_t launch = set[way];
		if (launch && launch >> 32 == correlation)
			return (uint32_t)launch;
	}
	return table_launching_region() == REGION_PAUSED ? REGION_PAUSED : 0;
}

/* By name, since each version of the driver adds such functions. */
static bool launches_work(const char *function)
{
	return after_prefix(function, "cuLaunch") || after_prefix(function, "cuMemcpy") ||
	       after_prefix(function, "cuMemset") || after_prefix(function, "cuGraphLaunch");
}

static void driver_called(void *data UNUSED, uint32_t domain, uint32_t id,
			  const struct cupti_call *call)
{
	if (domain != CUPTI_DOMAIN_DRIVER || call->site != CUPTI_API_ENTER)
		return;
	/* A runtime that is linked statically shows its cudaProfilerStart nowhere else. */
	if (id == CUPTI_PROFILER_START || id == CUPTI_PROFILER_STOP)
		timem_helper_api.set_paused(id == CUPTI_PROFILER_STOP, 0);
	else if (call->function && launches_work(call->function))
		remember_launch(call->correlation, table_launching_region());
}

static struct kernels_key key_of(enum entry_kind kind, uint32_t device, uint32_t correlation)
{
	return (struct kernels_key){ kind, .device = table_device(RUNTIME_CUDA, device, ""),
				     .region = region_of(correlation) };
}

static void add_kernel(const struct cupti_kernel *kernel)
{
	struct kernels_key key = key_of(ENTRY_KERNEL, kernel->device, kernel->correlation);

	table_time(table_count(key, kernel->name ? kernel->name : "", 0), kernel->start,
		   kernel->end, clock_offset);
}

static enum entry_kind kind_of_copy(const struct cupti_copy *copy)
{
	/* By CUPTI's numbers. Those from 3 to 7 have a CUDA array for the device's side. */
	static const enum entry_kind by_direction[] = {
		ENTRY_OTHER_COPY,       ENTRY_HOST_TO_DEVICE,   ENTRY_DEVICE_TO_HOST,
		ENTRY_HOST_TO_DEVICE,   ENTRY_DEVICE_TO_HOST,   ENTRY_DEVICE_TO_DEVICE,
		ENTRY_DEVICE_TO_DEVICE, ENTRY_DEVICE_TO_DEVICE, ENTRY_DEVICE_TO_DEVICE,
		ENTRY_HOST_TO_HOST,     ENTRY_PEER_TO_PEER,
	};

	if (copy->kind == CUPTI_KIND_FILL)
		return ENTRY_FILL;
	return by_direction[copy->direction < COUNT_OF(by_direction) ? copy->direction : 0];
}

static void add_copy(const struct cupti_copy *copy)
{
	struct kernels_key key = key_of(kind_of_copy(copy), copy->device,
					copy->kind == CUPTI_KIND_PEER_COPY ? copy->peer_correlation
									   : copy->correlation);

	table_time(table_count(key, "", copy->bytes), copy->start, copy->end, clock_offset);
}

/* Without a buffer CUPTI drops records, and counts them. */
static void buffer_requested(uint8_t **buffer, size_t *size, size_t *most_records)
{
	*buffer = malloc(BUFFER_SIZE);
	*size = *buffer ? BUFFER_SIZE : 0;
	*most_records = 0;
}

static void count_dropped(void)
{
	size_t dropped = 0;

	if (cupti.count_dropped(NULL, 0, &dropped) == CUPTI_SUCCESS)
		table->dropped += dropped;
}

static void buffer_completed(void *context UNUSED, uint32_t stream UNUSED, uint8_t *buffer,
			     size_t size UNUSED, size_t used)
{
	const uint32_t *kind = NULL;

	while (used > 0 && cupti.next_record(buffer, used, &kind) == CUPTI_SUCCESS) {
		if (*kind == CUPTI_KIND_KERNEL)
			add_kernel((const void *)kind);
		else if (*kind == CUPTI_KIND_COPY || *kind == CUPTI_KIND_FILL ||
			 *kind == CUPTI_KIND_PEER_COPY)
			add_copy((const void *)kind);
	}
	free(buffer);
	count_dropped();
}

/* Neither way waits for the device. A forced flush gives work that still runs, without times. */
static void flush(bool is_last)
{
	cupti.flush(is_last ? CUPTI_FLUSH_FORCED : 0);
	count_dropped();
}

static void flush_at_exit(void)
{
	batches_stop(&batches);
}

static void leave_cupti(void)
{
	for (size_t i = 0; i < COUNT_OF(kinds); i++)
		cupti.disable(kinds[i]);
	batches_stop(&batches);
	cupti.unsubscribe(subscriber);
}

static int enable_records(void)
{
	int status = cupti.enable_domain(1, subscriber, CUPTI_DOMAIN_DRIVER);
	uint64_t now = 0;

	if (status == CUPTI_SUCCESS)
		status = cupti.timestamp(&now);
	clock_offset = clock_now() - now;
	if (status == CUPTI_SUCCESS)
		status = cupti.register_buffers(buffer_requested, buffer_completed);
	for (size_t i = 0; status == CUPTI_SUCCESS && i < COUNT_OF(kinds); i++)
		status = cupti.enable(kinds[i]);
	return status;
}

static void start(void)
{
	if (!cupti_load(&cupti))
		return;
	if (!(launches = calloc(LAUNCH_SETS, sizeof(*launches)))) {
		table_note("CUDA's are not measured in a process that had no memory left");
		return;
	}
	int status = cupti.subscribe(&subscriber, driver_called, NULL);
	if (status == CUPTI_SUCCESS && (status = enable_records()) != CUPTI_SUCCESS)
		leave_cupti();
	if (status == CUPTI_SUCCESS) {
		batches_start(&batches, flush);
		atexit(flush_at_exit);
	} else if (status == CUPTI_HAS_SUBSCRIBER) {
		table_note("CUDA's are not measured: another tool is using CUPTI");
	} else {
		table_note("CUDA's are not measured: CUPTI refused with error %d", status);
	}
}

/* Without --preload=kernels, this only listens for pauses on behalf of --preload=ranges. */
static bool serves_ranges(void)
{
	return &timem_helper_api && timem_helper_api.wants(MODULE_RANGES) &&
	       !timem_helper_api.refuses();
}

static void note_unheard(const char *cause)
{
	char text[SHM_NOTE_SIZE];

	snprintf(text, sizeof(text), "cudaProfilerStart and Stop may be missed: %s", cause);
	timem_helper_api.note(MODULE_RANGES, text);
}

static void listen_only(void)
{
	if (!cupti_load(&cupti))
		note_unheard("no usable libcupti was found; set CUDA_HOME or LD_LIBRARY_PATH");
	else if (cupti.subscribe(&subscriber, driver_called, NULL) != CUPTI_SUCCESS ||
		 cupti.enable_domain(1, subscriber, CUPTI_DOMAIN_DRIVER) != CUPTI_SUCCESS)
		note_unheard("CUPTI refused, or serves another tool");
}

__attribute__((constructor)) static void note_other_tool(void)
{
	const char *tool = getenv(KERNELS_CUDA_VARIABLE);

	if (tool && *tool && !kernels_module_is_in(tool) && serves_ranges())
		note_unheard(KERNELS_CUDA_VARIABLE " names another tool");
}

/* Whatever happens here, the driver is told that all is well. */
HOOK int InitializeInjection(void);
int InitializeInjection(void)
{
	static _Atomic bool has_started;
	int saved_errno = errno;

	if (!program_uses_cupti && (table_attach() || serves_ranges()) &&
	    !atomic_exchange(&has_started, true)) {
		in_vendor_call = true;
		(table ? start : listen_only)();
		in_vendor_call = false;
	}
	errno = saved_errno;
	return 1;
}

/* CUPTI serves one tool. A program that profiles itself gets it, as it would without timem. */
static void give_way(void)
{
	if (atomic_exchange(&program_uses_cupti, true))
		return;
	table_note("CUDA's are not measured once the program uses CUPTI itself");
	if (batches.owner)
		leave_cupti();
	else if (!table && subscriber)
		cupti.unsubscribe(subscriber);
}

#define CUPTI_HOOK(function, parameters, arguments)                         \
	VENDOR_HOOK(function, parameters, arguments, CUPTI_NOT_INITIALIZED, \
		    table_attach() || serves_ranges(), give_way(), (void)status)

CUPTI_HOOK(cuptiSubscribe, (void *handle, void *callback, void *data), (handle, callback, data))
CUPTI_HOOK(cuptiSubscribe_v2, (void *handle, void *callback, void *data, void *settings),
	   (handle, callback, data, settings))
CUPTI_HOOK(cuptiActivityRegisterCallbacks, (void *request, void *complete), (request, complete))
