/* thread_start.c hooks the creation of threads, for a library that defines these. */
#ifndef TIMEM_LIBPRELOAD_MODULES_THREAD_START_H
#define TIMEM_LIBPRELOAD_MODULES_THREAD_START_H

#include "libpreload/module.h"

bool threads_are_watched(void);
/* In the new thread, before its routine. */
void watched_thread_begins(void);

#endif
