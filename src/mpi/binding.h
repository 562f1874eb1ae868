/* Where the ranks of one node were bound, and whether they were in each other's way. */
#ifndef TIMEM_MPI_BINDING_H
#define TIMEM_MPI_BINDING_H

#include "metric/record.h"

/* Names the cores of the record's ranks, which ran on this machine, with hwloc's help. */
void binding_name_cores(struct record *record);

/* Warns if the ranks of any node, or their threads, crowded onto the same cores. */
void binding_judge(struct record *job);

#endif
