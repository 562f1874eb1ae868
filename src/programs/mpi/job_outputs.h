/*
 * The outputs of timem-mpi. One whose name tells ranks apart is written by each rank for itself, as
 * timem would. The others are the job's, and are written by whichever rank reports.
 */
#ifndef TIMEM_PROGRAMS_MPI_JOB_OUTPUTS_H
#define TIMEM_PROGRAMS_MPI_JOB_OUTPUTS_H

#include "cli/measure/outputs.h"

/* A copy of the plan, with only some of the outputs. */
struct output_set {
	struct output_plan plan;
	const struct budgets *budgets;
	struct buf names[OUTPUT_KINDS]; /* all that it owns */
};

void output_set_of_rank(struct output_set *set, const struct options *options, int rank);
void output_set_of_job(struct output_set *set, const struct options *options);

/* Adds the host to the names of files, for nodes that each report alone and must not share one. */
void output_set_name_node(struct output_set *set, const char *host);
void output_set_free(struct output_set *set);

/* Checks the paths without creating files, so that every rank gets the same answer. */
int job_outputs_check(const struct output_set *set, struct error *err);

/*
 * Concludes the record, and writes them all. `cause` says why ranks may be missing. Returns true if
 * all the ranks succeeded, but not within the budgets.
 */
bool job_outputs_write(struct output_set *set, struct record *job, const char *cause);

#endif
