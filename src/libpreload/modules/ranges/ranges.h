/* --preload=ranges: what its parts share. */
#ifndef TIMEM_LIBPRELOAD_MODULES_RANGES_RANGES_H
#define TIMEM_LIBPRELOAD_MODULES_RANGES_RANGES_H

#include "libpreload/module.h"

/* Domains that are not among NVTX's named ones, which are addresses. */
enum {
	DOMAIN_NVTX = 1,
	DOMAIN_ROCTX
};

#define UNNAMED_RANGE "(unnamed)"

/* Both libraries' ids of ranges count up, so one bit keeps them apart. */
static inline uint64_t range_id(uint64_t number, bool is_roctx)
{
	return 2 * number + is_roctx;
}

static inline bool ranges_are_wanted(void)
{
	return timem_helper_api.wants(MODULE_RANGES);
}

#endif
