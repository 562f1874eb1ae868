/* The way from the fast path, which leaves vector registers alone, to ordinary code. */
#ifndef TIMEM_LIBPRELOAD_CORE_SLOW_PATH_H
#define TIMEM_LIBPRELOAD_CORE_SLOW_PATH_H

#include "libpreload/module.h"

/* The fast path calls no library, so a hook that is reached while this is set is in a signal
 * handler. */
extern PER_THREAD bool in_fast_path;

/* Calls `work` with the sanitizers disabled. Keeps errno, and the vector and x87 registers. */
void slow_path_run(void (*work)(void *context), void *context);

#endif
