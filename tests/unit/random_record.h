/* Records with every member, made of a seed. */
#ifndef TIMEM_TESTS_RANDOM_RECORD_H
#define TIMEM_TESTS_RANDOM_RECORD_H

#include "record/record.h"

/* Any that timem or timem-mpi could hold, with finer figures than its JSON has. */
void random_record(struct record *record, uint64_t seed);

#endif
