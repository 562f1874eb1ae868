/* An event's name as perf spells it, and its code as the kernel takes it. */
#ifndef TIMEM_BASE_EVENT_NAME_H
#define TIMEM_BASE_EVENT_NAME_H

#include "base/util.h"

#define EVENT_NAME_SIZE 256

enum event_flag {
	EVENT_NO_USER = 1 << 0,
	EVENT_NO_KERNEL = 1 << 1,
	EVENT_NO_HYPERVISOR = 1 << 2,
	EVENT_NO_HOST = 1 << 3,
	EVENT_NO_GUEST = 1 << 4,
	EVENT_EXCLUSIVE = 1 << 5,
};

/* The part of a perf_event_attr that says what to count. */
struct event_code {
	uint32_t type;
	uint32_t flags; /* enum event_flag */
	uint64_t config[3];
};

#define EVENT_MACHINES (EVENT_NO_HOST | EVENT_NO_GUEST)

/* A name without the modifiers that perf and libpfm4 put after colons, as in cycles:u. */
struct event_name {
	char base[EVENT_NAME_SIZE];
	uint32_t flags; /* enum event_flag */
};

struct event_name event_name_split(const char *name);

/* Reads `len` modifier letters as one set. False if some are no modifiers. */
bool event_parse_modifiers(const char *letters, size_t len, uint32_t *flags);

#endif
