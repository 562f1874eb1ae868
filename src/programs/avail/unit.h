/* The units, as the listings name them. */
#ifndef TIMEM_PROGRAMS_AVAIL_UNIT_H
#define TIMEM_PROGRAMS_AVAIL_UNIT_H

#include "record/metric.h"

static inline const char *unit_name(enum unit unit)
{
	switch (unit) {
	case UNIT_BYTES:
		return "bytes";
	case UNIT_SECONDS:
		return "s";
	case UNIT_PERCENT:
		return "%";
	case UNIT_JOULES:
		return "J";
	case UNIT_WATTS:
		return "W";
	case UNIT_CELSIUS:
		return "deg C";
	case UNIT_COUNT:
		break;
	}
	return "count";
}

#endif
