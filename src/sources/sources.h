/* Everything that measures. */
#ifndef TIMEM_SOURCES_SOURCES_H
#define TIMEM_SOURCES_SOURCES_H

#include "job/source.h"

extern const struct source rusage_source, io_source, tree_source, node_source, limits_source,
	network_source, energy_source, preload_source, gpu_source, counters_source, context_source,
	profile_source;

/* The processes of tree_source; none if no output needs that source. */
const struct tree *tree_source_tree(const struct job *job);
/* The seconds of CPU time that the job has used so far. */
double tree_source_cpu(const struct job *job);

/* Opens those that the plan needs. Whether it fails or not, sources_close follows. */
int sources_open(struct job *job, struct error *err);
void sources_close(struct job *job);

#endif
