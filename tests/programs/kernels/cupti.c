/*
 * A stand-in for CUPTI, compiled against NVIDIA's headers. It keeps records back until a flush or
 * a full buffer, and hands them over in reverse order, from a thread of its own.
 */
#include "../modules/check.h"
#include "simulated.h"

/* The linter reads this file on machines without those headers too. */
#if __has_include(<cupti.h>)
#include <cupti.h>
#include <pthread.h>
#include <string.h>

#define MOST_HELD 700

union activity {
	CUpti_Activity any;
	CUpti_ActivityKernel9 kernel;
	CUpti_ActivityMemcpy5 copy;
	CUpti_ActivityMemcpyPtoP4 peer_copy;
	CUpti_ActivityMemset4 fill;
	char room[256];
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t flushed = PTHREAD_COND_INITIALIZER;
static CUpti_CallbackFunc subscriber;
static CUpti_BuffersCallbackRequestFunc request;
static CUpti_BuffersCallbackCompleteFunc complete;
static int calls_back, is_enabled[CUPTI_ACTIVITY_KIND_COUNT];
static _Atomic uint32_t last_correlation;
static _Atomic size_t dropped;

static struct held {
	union activity records[MOST_HELD];
	size_t count;
} finished, running;

static size_t size_of(const CUpti_Activity *record)
{
	switch (record->kind) {
	case CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL:
		return setting("KERNEL_RECORD_SIZE", sizeof(CUpti_ActivityKernel9));
	case CUPTI_ACTIVITY_KIND_MEMCPY:
		return setting("COPY_RECORD_SIZE", sizeof(CUpti_ActivityMemcpy5));
	case CUPTI_ACTIVITY_KIND_MEMCPY2:
		return sizeof(CUpti_ActivityMemcpyPtoP4);
	case CUPTI_ACTIVITY_KIND_MEMSET:
		return sizeof(CUpti_ActivityMemset4);
	default:
		return 8;
	}
}

static void *fill_buffers(void *argument)
{
	const CUpti_Activity unknown = { (CUpti_ActivityKind)9999 };

	for (struct held *held = argument; held->count > 0;) {
		size_t size, most, used = size_of(&unknown);
		uint8_t *buffer;
		request(&buffer, &size, &most);
		CHECK(buffer && (uintptr_t)buffer % 8 == 0 && size > 1024);
		memcpy(buffer, &unknown, sizeof(unknown));
		while (held->count > 0 && used + sizeof(union activity) <= size) {
			const union activity *record = &held->records[--held->count];
			memcpy(buffer + used, record, size_of(&record->any));
			used += size_of(&record->any);
		}
		complete(NULL, 0, buffer, size, used);
	}
	return NULL;
}

static void deliver(struct held *held)
{
	pthread_t worker;

	CHECK(pthread_create(&worker, NULL, fill_buffers, held) == 0);
	pthread_join(worker, NULL);
	pthread_cond_broadcast(&flushed);
}

#define COMMON(its_kind)                                                          \
	.kind = (its_kind), .start = start, .end = end, .deviceId = work->device, \
	.correlationId = id

static union activity record_of(const struct work *work, uint32_t id)
{
	static const uint8_t directions[] = {
		[WORK_TO_DEVICE] = CUPTI_ACTIVITY_MEMCPY_KIND_HTOD,
		[WORK_TO_HOST] = CUPTI_ACTIVITY_MEMCPY_KIND_ATOH,
		[WORK_ON_DEVICE] = CUPTI_ACTIVITY_MEMCPY_KIND_DTOD,
	};
	uint64_t start = work->ns > 0 ? device_clock() : 0, end = start ? start + work->ns : 0;

	if (work->what == WORK_KERNEL)
		return (union activity){ .kernel = { COMMON(CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL),
						     .name = work->name } };
	if (work->what == WORK_FILL)
		return (union activity){ .fill = { COMMON(CUPTI_ACTIVITY_KIND_MEMSET), .value = 1,
						   .bytes = work->bytes } };
	if (work->what == WORK_TO_PEER)
		return (union activity){ .peer_copy = { COMMON(CUPTI_ACTIVITY_KIND_MEMCPY2),
							.copyKind = CUPTI_ACTIVITY_MEMCPY_KIND_PTOP,
							.bytes = work->bytes } };
	return (union activity){ .copy = { COMMON(CUPTI_ACTIVITY_KIND_MEMCPY),
					   .copyKind = directions[work->what],
					   .bytes = work->bytes } };
}

#define CALL(function) call_driver(#function, CUPTI_DRIVER_TRACE_CBID_##function)

static uint32_t call_driver(const char *function, CUpti_CallbackId id)
{
	CUpti_CallbackData call = { .functionName = function, .correlationId = ++last_correlation };

	for (int site = CUPTI_API_ENTER; calls_back && site <= CUPTI_API_EXIT; site++) {
		call.callbackSite = site;
		subscriber(NULL, CUPTI_CB_DOMAIN_DRIVER_API, id, &call);
	}
	return call.correlationId;
}

static uint32_t call_for(const struct work *work)
{
	CALL(cuCtxGetCurrent);
	switch (work->what) {
	case WORK_KERNEL:
		return work->count > 1 ? CALL(cuGraphLaunch) : CALL(cuLaunchKernel);
	case WORK_FILL:
		return CALL(cuMemsetD8Async);
	case WORK_PAUSE:
		return CALL(cuProfilerStop);
	case WORK_RESUME:
		return CALL(cuProfilerStart);
	case WORK_DROP:
	case WORK_AWAIT_FLUSH:
		return 0;
	default:
		return CALL(cuMemcpyAsync);
	}
}

static void trace(const struct work *work)
{
	uint32_t id = call_for(work);

	pthread_mutex_lock(&lock);
	dropped += work->what == WORK_DROP ? work->count : 0;
	while (work->what == WORK_AWAIT_FLUSH && finished.count > 0)
		pthread_cond_wait(&flushed, &lock);
	for (int i = 0; work->what <= WORK_FILL && i < work->count; i++) {
		struct held *held = work->ns == ENDLESS ? &running : &finished;
		held->records[held->count] = record_of(work, id);
		held->count += is_enabled[held->records[held->count].any.kind];
		if (held->count == MOST_HELD)
			deliver(held);
	}
	pthread_mutex_unlock(&lock);
}

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name) */

CUptiResult cuptiSubscribe(CUpti_SubscriberHandle *handle, CUpti_CallbackFunc callback, void *data)
{
	(void)data;
	if (subscriber || setting("SUBSCRIBE_ERROR", 0))
		return setting("SUBSCRIBE_ERROR", CUPTI_ERROR_MULTIPLE_SUBSCRIBERS_NOT_SUPPORTED);
	subscriber = callback;
	runtime_tracer = trace;
	*handle = (CUpti_SubscriberHandle)&subscriber;
	return CUPTI_SUCCESS;
}

CUptiResult cuptiUnsubscribe(CUpti_SubscriberHandle handle)
{
	CHECK(handle == (CUpti_SubscriberHandle)&subscriber);
	calls_back = 0;
	subscriber = NULL;
	return CUPTI_SUCCESS;
}

CUptiResult cuptiEnableDomain(uint32_t enable, CUpti_SubscriberHandle handle,
			      CUpti_CallbackDomain domain)
{
	CHECK(handle == (CUpti_SubscriberHandle)&subscriber &&
	      domain == CUPTI_CB_DOMAIN_DRIVER_API);
	calls_back = (int)enable;
	return CUPTI_SUCCESS;
}

CUptiResult cuptiActivityRegisterCallbacks(CUpti_BuffersCallbackRequestFunc requested,
					   CUpti_BuffersCallbackCompleteFunc completed)
{
	request = requested;
	complete = completed;
	return CUPTI_SUCCESS;
}

CUptiResult cuptiActivityEnable(CUpti_ActivityKind kind)
{
	/* That kind would run one kernel at a time. */
	CHECK(kind != CUPTI_ACTIVITY_KIND_KERNEL);
	is_enabled[kind] = !setting("ENABLE_ERROR", 0);
	return setting("ENABLE_ERROR", CUPTI_SUCCESS);
}

CUptiResult cuptiActivityDisable(CUpti_ActivityKind kind)
{
	is_enabled[kind] = 0;
	return CUPTI_SUCCESS;
}

CUptiResult cuptiActivityFlushAll(uint32_t flag)
{
	pthread_mutex_lock(&lock);
	deliver(&finished);
	if (flag & CUPTI_ACTIVITY_FLAG_FLUSH_FORCED)
		deliver(&running);
	pthread_mutex_unlock(&lock);
	return CUPTI_SUCCESS;
}

CUptiResult cuptiActivityGetNextRecord(uint8_t *buffer, size_t used, CUpti_Activity **record)
{
	uint8_t *next = *record ? (uint8_t *)*record + size_of(*record) : buffer;

	*record = (CUpti_Activity *)next;
	return next < buffer + used ? CUPTI_SUCCESS : CUPTI_ERROR_MAX_LIMIT_REACHED;
}

CUptiResult cuptiActivityGetNumDroppedRecords(CUcontext context, uint32_t stream, size_t *count)
{
	CHECK(!context && stream == 0);
	*count = dropped;
	dropped -= *count;
	return CUPTI_SUCCESS;
}

CUptiResult cuptiGetTimestamp(uint64_t *timestamp)
{
	*timestamp = device_clock();
	return CUPTI_SUCCESS;
}

/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */
#endif
