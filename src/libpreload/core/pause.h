/* Pauses: a thread's own, which nest, and those of a profiler's controls, which do not. */
#ifndef TIMEM_LIBPRELOAD_CORE_PAUSE_H
#define TIMEM_LIBPRELOAD_CORE_PAUSE_H

#include "libpreload/core/thread_state.h"

/* For these two, `self` must be set. */
void pause_self(void);
void pause_resume_self(void);

/* Pauses or resumes one thread of the process, or for a `tid` of 0 all that it has or will have. */
void pause_set(bool is_paused, pid_t tid);

bool pause_holds_process(void);

/* Gives a new entry the state of the process. Its slot must be set. */
void pause_join(struct thread_state *entry);

#endif
