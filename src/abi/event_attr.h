/* From an event's code to what the kernel takes. */
#ifndef TIMEM_ABI_EVENT_ATTR_H
#define TIMEM_ABI_EVENT_ATTR_H

#include "abi/events.h"

#include <linux/perf_event.h>

/* A read of it gives the value, the time enabled and the time running. */
static inline struct perf_event_attr event_attr(const struct event_code *code)
{
	return (struct perf_event_attr){
		.size = sizeof(struct perf_event_attr),
		.type = code->type,
		.config = code->config[0],
		.config1 = code->config[1],
		.config2 = code->config[2],
		.read_format = PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING,
		.exclude_user = !!(code->flags & EVENT_NO_USER),
		.exclude_kernel = !!(code->flags & EVENT_NO_KERNEL),
		.exclude_hv = !!(code->flags & EVENT_NO_HYPERVISOR),
		.exclude_host = !!(code->flags & EVENT_NO_HOST),
		.exclude_guest = !!(code->flags & EVENT_NO_GUEST),
		.exclusive = !!(code->flags & EVENT_EXCLUSIVE),
	};
}

#endif
