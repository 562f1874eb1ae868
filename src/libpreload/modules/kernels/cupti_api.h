/*
 * As much of NVIDIA's CUPTI as the collector uses. Records grow with each version, but these first
 * members of theirs have not moved, and CUPTI itself steps from one record to the next.
 */
#ifndef TIMEM_LIBPRELOAD_MODULES_KERNELS_CUPTI_API_H
#define TIMEM_LIBPRELOAD_MODULES_KERNELS_CUPTI_API_H

#include "libpreload/modules/kernels/bind.h"

enum {
	CUPTI_SUCCESS = 0,
	CUPTI_NOT_INITIALIZED = 15,
	CUPTI_HAS_SUBSCRIBER = 39,
	CUPTI_DOMAIN_DRIVER = 1,
	CUPTI_API_ENTER = 0,
	CUPTI_PROFILER_START = 308,
	CUPTI_PROFILER_STOP = 309,
	CUPTI_FLUSH_FORCED = 1,
};

enum cupti_kind {
	CUPTI_KIND_COPY = 1,
	CUPTI_KIND_FILL = 2,
	CUPTI_KIND_KERNEL = 10, /* "concurrent": the plain kind would run one kernel at a time */
	CUPTI_KIND_PEER_COPY = 22,
};

struct cupti_kernel {
	uint32_t kind, unused1[3];
	uint64_t start, end, completed;
	uint32_t device, unused2[12], correlation;
	uint64_t grid;
	const char *name;
};

/* Also a fill, which has no direction. */
struct cupti_copy {
	uint32_t kind;
	uint8_t direction, unused1[3];
	uint64_t bytes, start, end;
	uint32_t device, context, stream;
	uint32_t correlation; /* but not in a peer copy */
	uint32_t unused2[3], peer_correlation;
};

struct cupti_call {
	uint32_t site;
	const char *function;
	const void *parameters, *result, *symbol, *context;
	uint32_t context_id;
	uint64_t *correlation_data;
	uint32_t correlation;
};

typedef void cupti_callback(void *data, uint32_t domain, uint32_t id, const struct cupti_call *);
typedef void cupti_request(uint8_t **buffer, size_t *size, size_t *most_records);
typedef void cupti_complete(void *context, uint32_t stream, uint8_t *buffer, size_t size,
			    size_t used);

#define CUPTI_FUNCTIONS(ROW)                                                                       \
	ROW(subscribe, cuptiSubscribe, (void **, cupti_callback *, void *))                        \
	ROW(unsubscribe, cuptiUnsubscribe, (void *))                                               \
	ROW(enable_domain, cuptiEnableDomain, (uint32_t, void *, uint32_t))                        \
	ROW(register_buffers, cuptiActivityRegisterCallbacks, (cupti_request *, cupti_complete *)) \
	ROW(enable, cuptiActivityEnable, (enum cupti_kind))                                        \
	ROW(disable, cuptiActivityDisable, (enum cupti_kind))                                      \
	ROW(flush, cuptiActivityFlushAll, (uint32_t))                                              \
	ROW(next_record, cuptiActivityGetNextRecord, (uint8_t *, size_t, const uint32_t **))       \
	ROW(count_dropped, cuptiActivityGetNumDroppedRecords, (void *, uint32_t, size_t *))        \
	ROW(timestamp, cuptiGetTimestamp, (uint64_t *))

struct cupti {
	CUPTI_FUNCTIONS(BOUND_MEMBER)
};

/* Finds the library, and its functions. If that fails, it says why in a note. */
bool cupti_load(struct cupti *cupti);

#endif
