/* Which rank of which launch this process is, from the variables that its launcher has set. */
#ifndef TIMEM_CLUSTER_LAUNCHER_H
#define TIMEM_CLUSTER_LAUNCHER_H

#include "base/buf.h"

struct rank_place {
	const struct launcher *launcher; /* NULL if there is none; it is then rank 0 of 1 */
	int rank, size;
	int local_size; /* the ranks on this node; 0 if the launcher does not say */
};

/* Where one launcher runs inside another, the inner one counts. */
struct rank_place launcher_find_place(void);

/* True for a task of srun itself, and false for a rank of an mpirun that srun has started. */
bool launcher_is_srun(const struct rank_place *place);

/* Adds text that is the same on all ranks of the launch, and differs between launches. */
void launcher_name_launch(struct buf *key, const struct rank_place *place);

#endif
