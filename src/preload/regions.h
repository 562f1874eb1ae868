/* A thread's way through the tree of regions. Each needs `self`. */
#ifndef TIMEM_PRELOAD_REGIONS_H
#define TIMEM_PRELOAD_REGIONS_H

#include "preload/self.h"

void regions_push(enum node_kind kind, const char *name);
void regions_pop(enum node_kind kind, const char *name);
void regions_pause(void);
void regions_resume(void);

#endif
