#include "config.h"

#include "source/sources.h"

const struct source energy_source = {
	.name = "energy",
	.serves = NEED_ENERGY,
};
