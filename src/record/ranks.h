/* What timem-mpi adds to a record: the ranks that it covers, and their nodes. */
#ifndef TIMEM_RECORD_RANKS_H
#define TIMEM_RECORD_RANKS_H

#include "record/exit_info.h"
#include "record/metric.h"

#include <sys/types.h>

struct rank {
	int rank;
	pid_t pid;
	char host[HOST_SIZE];
	struct exit_info exit;
	double metrics[METRIC_COUNT];
	double mpi_s;   /* in MPI's calls, but for its start and its end */
	double *counts; /* one for each of the record's counters; or NULL */
	/* Its binding, as lists such as "0-3,8"; NULL if unknown. Cores have hwloc's numbers. */
	char *cpus, *cores;
};

struct node {
	char host[HOST_SIZE];
	size_t rank_count;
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
	const struct rank *culprit; /* whose ending is the job's; NULL if all went well */
	size_t failures;
};

/* One figure over all ranks. */
struct spread {
	double min, mean, max, stddev; /* unmeasured if no rank has the figure */
	int min_rank, max_rank;
};

/* For ranks_spread, beside the metrics. */
#define FIGURE_MPI_PERCENT METRIC_COUNT

double rank_figure(const struct rank *rank, int figure);
struct spread ranks_spread(const struct ranks *ranks, int figure);

/*
 * Finds the next run of ranks that are not in the list, from `*first` on; `*cursor` starts at 0.
 * Returns its length, or 0 if there is none.
 */
int ranks_next_gap(const struct ranks *ranks, size_t *cursor, int *first);

void rank_free(struct rank *rank);
void ranks_free(struct ranks *ranks);

#endif
