/* Where the ranks of one node were bound. */
#ifndef TIMEM_GATHER_BINDING_H
#define TIMEM_GATHER_BINDING_H

#include "record/record.h"

/* Sets each rank's `cores` from its CPUs, through hwloc. The ranks must have run on this node. */
void binding_name_cores(struct record *record);

#endif
