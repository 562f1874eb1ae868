#include "config.h"

#include "source/sources.h"

const struct source counters_source = {
	.name = "counters",
	.serves = NEED_COUNTERS,
};
