/* Users' own measurements, as timem.h describes them. */
#ifndef TIMEM_LIBPRELOAD_CORE_COMPONENTS_H
#define TIMEM_LIBPRELOAD_CORE_COMPONENTS_H

#include "libpreload/core/thread_state.h"

/* Called from a constructor. A component that cannot be loaded gives a note. */
void components_load(void);

void components_start(struct component_frame *frame);
void components_stop(struct component_frame *frame, struct shm_node *node);

#endif
