/*
 * Where threads wait. Each is observed at intervals of wall time, and if it is blocked, its stack
 * gets the time since the last observation. So brief waits count in proportion, and the job pays
 * nothing for each of them, as it would for the kernel's records of context switches.
 */
#ifndef TIMEM_SAMPLER_WAITS_H
#define TIMEM_SAMPLER_WAITS_H

#include "programs/sampler/process.h"

/* Returns when the next observation is due. */
int64_t waits_observe(void);

/* Takes a thread to have stayed as it was last seen, such as until its end. */
void waits_add_until(struct thread *thread, int64_t time);

#endif
