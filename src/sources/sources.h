/* Everything that measures. run/run.c lists them in the order of opening. */
#ifndef TIMEM_SOURCES_SOURCES_H
#define TIMEM_SOURCES_SOURCES_H

#include "job/source.h"

extern const struct source rusage_source, io_source, tree_source, limits_source, network_source,
	energy_source, preload_source, gpu_source, counters_source;

#endif
