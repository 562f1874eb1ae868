/* The bytes that each persistent request sends when it is started. For any thread. */
#ifndef TIMEM_LIBPRELOAD_MODULES_MPI_BACKEND_PERSISTENT_H
#define TIMEM_LIBPRELOAD_MODULES_MPI_BACKEND_PERSISTENT_H

#include <stdint.h>

void persistent_remember(uintptr_t request, uint64_t bytes);
/* 0 for an unknown request. */
uint64_t persistent_recall(uintptr_t request);
/* Keeps errno. */
void persistent_forget(uintptr_t request);

#endif
