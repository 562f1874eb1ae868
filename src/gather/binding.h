/* Where the ranks of one node were bound. */
#ifndef TIMEM_GATHER_BINDING_H
#define TIMEM_GATHER_BINDING_H

#include "record/record.h"

/* Names the cores of the record's ranks, which ran on this machine, with hwloc's help. */
void binding_name_cores(struct record *record);

#endif
