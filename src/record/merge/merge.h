/*
 * One record from many ranks' records. Merging is associative, so a node can merge its own ranks
 * and send one record.
 */
#ifndef TIMEM_RECORD_MERGE_MERGE_H
#define TIMEM_RECORD_MERGE_MERGE_H

#include "record/record.h"

/* Makes the record of a run that of a job, of which it holds this one rank. Takes over `cpus`. */
bool merge_become_rank(struct record *record, int rank, int size, char *cpus);

/* An estimate, with a note that says so. Unmeasured if no stack has a frame of MPI. */
double mpi_time_from_profile(struct record *record);

/* Adds `part` to `job`, which starts as record_init leaves it. `part` is only fit to be freed. */
void merge_records(struct record *job, struct record *part);

/* Works out the nodes, the job's totals and its exit from the ranks. */
void merge_conclude(struct record *job);

/* Why ranks are missing from the records that a job has left behind. */
#define JOB_WROTE_NOTHING "they had written nothing when the job ended"

/* merge_conclude for the job and its runs, with warnings of bindings and of missing ranks. */
void job_conclude(struct record *job, const char *cause);

/* For a concluded record that has been read back: works out its nodes and its failed rank again. */
void merge_reopen(struct record *job);

/* Warns if the ranks of any node, or their threads, had fewer cores than they could use. */
void warn_of_oversubscription(struct record *job);

/* Sets the node's figures of memory from its ranks, which are in the order of their rosters. */
void merge_node_memory(struct node *node, const struct rank *ranks);

/* For merge_records. */
void merge_timelines(struct timeline *job, const struct timeline *part, struct merge_scope scope);

#endif
