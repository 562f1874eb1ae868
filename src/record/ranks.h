/* What timem-mpi adds to a record: the ranks that it covers, and their nodes. */
#ifndef TIMEM_RECORD_RANKS_H
#define TIMEM_RECORD_RANKS_H

#include "record/counter.h"
#include "record/exit_info.h"
#include "record/field.h"

#include <sys/types.h>

/* Lists such as "0-3,8"; NULL if unknown. Cores have hwloc's numbers. */
struct binding {
	char *cpus, *cores;
};

struct node_memory {
#include "record/fields/node_memory.def"
};

struct rank {
#include "record/fields/rank.def"
};

struct node {
	char host[HOST_SIZE];
	int rank_count;
	double memory_limit_bytes, cpus; /* from the scheduler */
	bool memory_is_summed;           /* from ranks that could not be watched together */
	double metrics[METRIC_COUNT];
};

struct ranks {
	int size; /* of the job; 0 in a record of plain timem */
	struct rank *list;
	size_t count;
	int lowest; /* while records are being merged: the rank that gave the job its command */

	/* Worked out when the record is complete. The list is then in the order of the ranks. */
	struct node *nodes;
	size_t node_count;
	const struct rank *failed_rank; /* whose exit is the job's; NULL if all went well */
	size_t failures;
};

/* One figure over all ranks. */
struct spread {
	double min, mean, max, stddev; /* unmeasured if no rank has the figure */
	int min_rank, max_rank;
};

/* For ranks_spread, beside the metrics. */
#define FIGURE_MPI_PERCENT METRIC_COUNT
#define FIGURE_COMPUTE (METRIC_COUNT + 1) /* wall time outside MPI */

double rank_figure(const struct rank *rank, int figure);
struct spread ranks_spread(const struct ranks *ranks, int figure);

/*
 * Finds the next run of ranks that are not in the list, from `*first` on; `*cursor` starts at 0.
 * Returns its length, or 0 if there is none.
 */
int ranks_next_gap(const struct ranks *ranks, size_t *cursor, int *first);

#endif
