/* A request, as the options of the command that submits a job. */
#ifndef TIMEM_CLUSTER_SUBMIT_OPTIONS_H
#define TIMEM_CLUSTER_SUBMIT_OPTIONS_H

#include "cluster/scheduler.h"

/* Sizes are whole MiB. What is unmeasured stays as it was asked for. */
struct new_request {
	enum scheduler scheduler;
	bool torque;
	double memory_bytes;  /* of a node */
	double per_cpu_bytes; /* the same, over the node's CPUs */
	double virtual_bytes; /* of address space, for each CPU */
	double cpus_per_task; /* measured only if it is to change */
	double cpus;          /* of a node; measured only where they may change */
	double nodes, ranks;  /* the second for a node */
	double time_s;        /* whole minutes */
};

/* False for a scheduler that takes no request for memory. */
bool submit_has_memory(enum scheduler scheduler);

/* Each adds options with a space before them, or nothing. */
void submit_add_resources(struct buf *out, const struct new_request *request);
void submit_add_time(struct buf *out, const struct new_request *request);

#endif
