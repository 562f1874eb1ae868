/* What Slurm's variables say. */
#ifndef TIMEM_CLUSTER_SLURM_H
#define TIMEM_CLUSTER_SLURM_H

#include "cluster/scheduler.h"

/* False in a batch script and in the shell of salloc, which stand for the whole job. */
bool slurm_is_in_step(const struct buf *environment);

/* How many of the step's tasks this node has. */
double slurm_tasks_on_node(const struct buf *environment);

void slurm_read(struct allocation *to, const struct buf *environment,
		const struct rank_place *place);

/* True if a list such as "gpu[08-12,20],login1" has the node. */
bool slurm_list_has_node(const char *list, const char *node);

#endif
